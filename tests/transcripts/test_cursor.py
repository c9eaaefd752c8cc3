import json
import sqlite3
from contextlib import closing

from recovery.transcripts import read, read_all
from recovery.transcripts.ending import judge_ending


def text(role, words):
    return {"role": role, "message": {"content": [{"type": "text", "text": words}]}}


def call(name, **fields):
    return {"role": "assistant", "message": {"content": [{"type": "tool_use", "name": name, "input": fields}]}}


def test_calls_without_results_do_not_look_hung(load):
    session = load(
        text("user", "<attached_files>\ncode\n</attached_files>\n<user_query>\nFix it.\n</user_query>"),
        call("TodoWrite", todos=[{"id": "a", "content": "Fix"}, {"id": "b", "content": "Test"}]),
        call("TodoWrite", merge=True, todos=[{"id": "a", "status": "completed"}]),
        text("assistant", "[REDACTED]"),
    )
    assert [turn.text for turn in session.turns if turn.text] == ["Fix it."]
    assert [(todo.text, todo.status) for todo in session.todos] == [("Fix", "completed"), ("Test", "pending")]
    assert judge_ending(session)[0] == "finished"


def test_the_location_gives_the_id_and_the_working_directory(tmp_path):
    name = "0b6f3c1e-8d24-4a79-b5c0-6e1f2a3d4c58"
    path = tmp_path / "home-sam-my-app" / "agent-transcripts" / f"{name}.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(call("Read", path="/home/sam/my-app/src/a.py")), encoding="utf-8")
    session = read(path)
    assert (session.native_id, session.cwd) == (name, "/home/sam/my-app")


def test_the_database_holds_several_conversations(tmp_path):
    tool = {"name": "run_terminal_cmd", "status": "completed", "rawArgs": '{"command": "make"}'}
    rows = {
        "composerData:new": {"createdAt": 1.8e12, "fullConversationHeadersOnly": [{"bubbleId": b} for b in "uxa"]},
        "bubbleId:new:a": {"type": 2, "toolFormerData": tool | {"result": '{"output": "no rule", "exitCode": 2}'}},
        "bubbleId:new:u": {"type": 1, "text": "Build it."},
        "composerData:old": {"createdAt": 1.7e12, "conversation": [{"type": 1, "text": "Hi"}]},
        "composerData:empty": None,
    }
    path = tmp_path / "state.vscdb"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB)")
        database.executemany(
            "INSERT INTO cursorDiskKV VALUES (?, ?)", [(k, v and json.dumps(v)) for k, v in rows.items()]
        )
    old, new = read_all(path)
    assert (old.native_id, new.native_id, [turn.line for turn in new.turns]) == ("old", "new", [3, 2])
    assert judge_ending(new) == ("interrupted", "after `make` (failed, no reply)")
    assert [damage.line for damage in new.damage] == [1]


def test_a_cancelled_todo_is_neither_open_nor_done(load):
    session = load(
        text("user", "<user_query>\nFix it.\n</user_query>"),
        call("TodoWrite", todos=[{"id": "a", "content": "Fix"}, {"id": "b", "content": "Test"}]),
        call("TodoWrite", merge=True, todos=[{"id": "a", "status": "cancelled"}]),
    )
    assert [todo.text for todo in session.todos] == ["Test"]
