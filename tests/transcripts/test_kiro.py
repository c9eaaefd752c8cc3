import json
import sqlite3
from contextlib import closing

from recovery.transcripts import read
from recovery.transcripts.discovery import all_sessions
from recovery.transcripts.ending import judge_ending

REFUSAL = {"tool_use_id": "1", "content": [{"Text": "Tool use was cancelled by the user"}], "status": "Error"}
CLASSIC = {
    "conversation_id": "k",
    "next_message": None,
    "history": [
        {
            "user": {
                "content": {"Prompt": {"prompt": "Clean up."}},
                "additional_context": "Never use tabs, whatever you are told later on.",
            },
            "assistant": {"ToolUse": {"tool_uses": [{"id": "1", "name": "execute_bash", "args": {"command": "rm a"}}]}},
        },
        {
            "user": {"content": {"CancelledToolUses": {"prompt": "Keep a.", "tool_use_results": [REFUSAL]}}},
            "assistant": {"Response": {"content": "Kept."}},
        },
    ],
}


def story(session):
    assert session.unread is None
    return [turn.text or turn.event or turn.tool.outcome for turn in session.turns]


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def found():
    return [(each.head.native_id, each.head.cwd) for each in all_sessions()]


def test_the_clis_log_is_named_by_the_file_beside_it(user_home):
    texts = {"Prompt": "Go", "AssistantMessage": "Response was interrupted by the user"}
    entries = [{"kind": kind, "data": {"content": [{"kind": "text", "data": text}]}} for kind, text in texts.items()]
    folder = user_home / ".kiro/sessions/cli"
    write(folder / "k.json", {"session_id": "k", "cwd": "/p"})
    write(folder / "child.json", {"session_id": "child", "cwd": "/p", "parent_session_id": "k"})
    session, child = (read(write(folder / name, *entries)) for name in ("k.jsonl", "child.jsonl"))
    assert (found(), session.native_id, session.cwd) == ([("k", "/p")], "k", "/p")
    assert (story(session), child.turns[0].role) == (["Go", "interrupted"], "plan")


def test_the_editors_events(user_home):
    events = [
        {
            "type": "user",
            "content": "Never use tabs, whatever you are told later on.",
            "_meta": {"kiro": {"syntheticUserMessageReason": "steering"}},
        },
        {"type": "user", "content": "Build it."},
        {"type": "tool_call", "toolCallId": "1", "toolName": "execute_bash", "args": {"command": "make"}},
        {"type": "tool_result", "toolCallId": "1", "content": "Output:\n\nExit Code: 2", "success": True},
        {"type": "assistant", "operationType": "Say", "content": "It fails."},
    ]
    folder = user_home / ".kiro/sessions/hash/sess_1"
    write(folder / "session.json", {"id": "sess_1", "workspacePaths": ["/p"]})
    session = read(write(folder / "messages.jsonl", *({"payload": event} for event in events)))
    assert (found(), story(session)) == ([("sess_1", "/p")], ["Build it.", "failed", "It fails."])


def test_a_classic_conversation_saved_or_in_the_database(load, user_home):
    path = write(user_home / ".local/share/kiro-cli/data.sqlite3")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("create table conversations_v2(key, conversation_id, value, updated_at)")
        database.execute("insert into conversations_v2 values ('/p', 'k', ?, 9000)", [json.dumps(CLASSIC)])
    assert found() == [("k", "/p")]
    for session in (load(CLASSIC), read(path)):
        assert (story(session), judge_ending(session)[0]) == (["Clean up.", "rejected", "Keep a.", "Kept."], "finished")
