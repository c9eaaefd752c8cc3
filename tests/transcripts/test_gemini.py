import json

import pytest

from recovery.transcripts import read
from recovery.transcripts.ending import judge_ending

HEADER = {"sessionId": "abc", "projectHash": "0"}


def message(key, kind, content, **fields):
    return {"id": key, "type": kind, "content": content, **fields}


def said(session):
    return [(turn.role, turn.text) for turn in session.turns if turn.text]


def test_a_document_cites_the_line_of_each_text(load):
    messages = [message("1", "user", "Use SQLite."), message("2", "gemini", "Done.")]
    session = load(json.dumps({**HEADER, "messages": messages}, indent=2).encode())
    assert [(turn.line, turn.text) for turn in session.turns] == [(8, "Use SQLite."), (13, "Done.")]
    assert (session.native_id, judge_ending(session)[0]) == ("abc", "finished")


def test_attached_files_and_context_are_not_the_users_words(load):
    parts = [{"text": "Fix @a.py"}, {"text": "\n--- Content from referenced files ---"}, {"text": "never do this"}]
    session = load(
        HEADER,
        message("1", "user", "<session_context>Linux</session_context>"),
        message("2", "user", parts),
        message("3", "user", "/tmp/out is empty"),
        message("4", "user", "/stats"),
    )
    assert said(session) == [("user", "Fix @a.py"), ("user", "/tmp/out is empty")]


def test_a_rewritten_message_counts_once_and_a_snapshot_erases_nothing(load):
    todo = {"name": "write_todos", "args": {"todos": [{"description": "Add an index", "status": "pending"}]}}
    session = load(
        HEADER,
        message("1", "user", "Speed it up."),
        message("2", "gemini", "Planning."),
        message("2", "gemini", "Planning.", toolCalls=[{**todo, "status": "success"}]),
        {"$set": {"messages": [message("8", "user", "<state_snapshot>x"), message("9", "user", "Speed it up.")]}},
    )
    assert said(session) == [("user", "Speed it up."), ("agent", "Planning."), ("summary", "<state_snapshot>x")]
    assert [todo.text for todo in session.todos] == ["Add an index"]


def test_rewound_messages_are_kept_as_abandoned(load):
    before = [message("1", "user", "Hello"), message("2", "user", "Use Redis"), message("3", "gemini", "OK")]
    session = load(HEADER, *before, {"$rewindTo": "2"}, message("4", "user", "Use a file"))
    assert [turn.text for turn in session.turns if turn.abandoned] == ["Use Redis", "OK"]


def test_endings(load):
    def ending(kind, text):
        return judge_ending(load(HEADER, message("1", "gemini", "Done."), message("2", kind, text)))

    assert ending("info", "Request cancelled.") == ("interrupted", "you stopped the agent")
    assert ending("error", "[API Error: quota]") == ("interrupted", "API error: quota")
    assert ending("info", "An update is available")[0] == "finished"


def test_the_project_folder_gives_the_root_and_the_subagents(tmp_path):
    (tmp_path / "chats" / "abc").mkdir(parents=True)
    (tmp_path / ".project_root").write_text("/home/sam/ledger\n", encoding="utf-8")
    parent, child = tmp_path / "chats" / "session.json", tmp_path / "chats" / "abc" / "child.json"
    parent.write_text(json.dumps({**HEADER, "messages": [message("1", "user", "Look")]}), encoding="utf-8")
    chat = {**HEADER, "sessionId": "child", "kind": "subagent", "messages": [message("1", "gemini", "Found it")]}
    child.write_text(json.dumps(chat), encoding="utf-8")
    assert (read(parent).cwd, said(read(parent))) == ("/home/sam/ledger", [("user", "Look"), ("report", "Found it")])
    assert read(child).parent_id == "abc"


def test_a_prompt_that_follows_hook_context_in_one_part_is_kept(load):
    text = "<hook_context>&lt;recover-memory&gt;\nUse Redis.\n&lt;/recover-memory&gt;</hook_context>\n\nUse SQLite."
    assert said(load(HEADER, message("1", "user", [{"text": text}]))) == [("user", "Use SQLite.")]


@pytest.mark.parametrize(
    "after",
    [
        [],
        [message("4", "error", "[API Error: quota]")],
        [message("4", "gemini", "Looking.", toolCalls=[{"name": "glob", "status": "success"}])],
        [message("4", "gemini", [{"text": "Looking."}, {"functionCall": {"name": "glob"}}])],
        [message("4", "gemini", "I will"), message("5", "info", "Request cancelled.")],
    ],
)
def test_a_rewind_over_no_final_reply_is_an_interruption(load, after):
    before = [message("1", "user", "Hello"), message("2", "gemini", "Hi."), message("3", "user", "Use SQLite instead")]
    session = load(HEADER, *before, *after, {"$rewindTo": "3"})
    assert (any(turn.abandoned for turn in session.turns), judge_ending(session)[0]) == (False, "interrupted")
