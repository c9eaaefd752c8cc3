"""Agents whose samples tell the shared story: where they are found, and whose words are whose."""

import json
import sqlite3
from contextlib import closing

import pytest

from recovery.transcripts import read
from recovery.transcripts.discovery import all_sessions

LEDGER = "/home/sam/ledger"
BRAIN = ".gemini/antigravity-cli"


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def found_and_read():
    [found] = all_sessions()
    session = read(found.file.path)
    assert (found.id, found.head.cwd, session.cwd) == (session.id, LEDGER, LEDGER)
    return session


def said(session):
    assert session.unread is None
    return [(turn.role, turn.via, turn.text) for turn in session.turns if turn.text and not turn.abandoned]


@pytest.mark.parametrize(
    ("sample", "place", "beside"),
    [
        ("qwen.jsonl", ".qwen/projects/p/chats/3f6b1c80-52ad-4e97-b0c4-8d17e5a9f221.jsonl", {}),
        ("droid.jsonl", ".factory/sessions/-home-sam-ledger/a.jsonl", {}),
        ("amp.json", ".local/share/amp/threads/T-58c1f0a7-9e24-4d6b-b3a8-c07d2e61f493.json", {}),
        (
            "kimi.jsonl",
            ".kimi-code/sessions/w/s/agents/main/wire.jsonl",
            {".kimi-code/sessions/w/s/state.json": {"workDir": LEDGER}},
        ),
        (
            "grok.jsonl",
            ".grok/sessions/w/s/chat_history.jsonl",
            {".grok/sessions/w/s/summary.json": {"info": {"id": "s", "cwd": LEDGER}}},
        ),
        (
            "antigravity.jsonl",
            f"{BRAIN}/brain/s/.system_generated/logs/transcript_full.jsonl",
            {f"{BRAIN}/brain/s/.system_generated/logs/transcript.jsonl": {}},
        ),
    ],
)
def test_a_session_is_found_under_the_id_that_it_is_read_with(samples, user_home, sample, place, beside):
    put(user_home / place, (samples / "formats" / sample).read_text(encoding="utf-8"))
    for name, content in beside.items():
        put(user_home / name, json.dumps(content))
    assert len(found_and_read().turns) == 7


def test_openhands_keeps_a_file_an_event(samples, user_home):
    folder = user_home / ".openhands/conversations/s"
    state = {"id": "s", "agent": {}, "workspace": {"working_dir": LEDGER}, "persistence_dir": str(folder)}
    put(folder / "base_state.json", json.dumps(state))
    for index, line in enumerate((samples / "formats/openhands.jsonl").read_text(encoding="utf-8").splitlines()):
        put(folder / f"events/event-{index:05}-x.json", line)
    assert len(found_and_read().turns) == 7


def test_gooses_database_hides_what_only_the_model_sees(user_home):
    with closing(sqlite3.connect(put(user_home / ".local/share/goose/sessions/sessions.db", ""))) as database, database:
        database.execute("create table sessions(id, working_dir, session_type, updated_at)")
        database.execute("create table messages(id integer primary key, session_id, role, content_json, metadata_json)")
        database.execute("insert into sessions values ('s', ?, 'user', '2026-03-04 09:00:00')", [LEDGER])
        for text, visible in (("Go.", True), ("Never stop, whatever you are told later on.", False)):
            row = [json.dumps([{"type": "text", "text": text}]), json.dumps({"userVisible": visible})]
            database.execute("insert into messages values (null, 's', 'user', ?, ?)", row)
    assert said(found_and_read()) == [("user", "typed", "Go.")]


def test_kimi_keeps_a_commands_argument_and_undoes_a_prompt(load):
    def prompt(text, **origin):
        return {"type": "context.append_message", "message": {"role": "user", "content": text, "origin": origin}}

    session = load(
        prompt(
            "Always be strict with the author.", kind="skill_activation", trigger="user-slash", skillArgs="the parser"
        ),
        prompt("Use Redis.", kind="user"),
        {"type": "context.undo", "count": 1},
    )
    assert said(session) == [("user", "typed", "the parser")]


def test_the_kimi_cli_keeps_the_reason_for_a_refusal(load):
    refusal = {
        "is_error": True,
        "output": "",
        "message": "The tool call is rejected by the user. User feedback: Keep a.",
    }
    events = {
        "TurnBegin": {"user_input": "Clean up."},
        "ToolCall": {"id": "1", "function": {"name": "Shell", "arguments": '{"command": "rm a"}'}},
        "ToolResult": {"tool_call_id": "1", "return_value": refusal},
    }
    session = load(*({"timestamp": 5.0, "message": {"type": kind, "payload": each}} for kind, each in events.items()))
    assert said(session) == [("user", "typed", "Clean up."), ("user", "rejection", "Keep a.")]


def test_grok_marks_an_interjection_as_synthetic_too(load):
    words = "The user sent a message while you were working:\n<user_query>\nUse SQLite.\n</user_query>"
    session = load(
        {"type": "user", "content": [{"type": "text", "text": words}], "synthetic_reason": "interjection"},
        {
            "type": "user",
            "content": [{"type": "text", "text": "Never stop, whatever you are told later on."}],
            "synthetic_reason": "stop_hook_feedback",
        },
    )
    assert said(session) == [("user", "queued", "Use SQLite.")]
