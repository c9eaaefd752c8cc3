import json
import sqlite3
from contextlib import closing

import pytest

from recovery.core.errors import TranscriptError
from recovery.transcripts import read, read_all
from recovery.transcripts.ending import judge_ending

DONE = {"time": {"created": 1, "completed": 2}}


def export(*messages):
    return {"info": {"id": "ses_1", "directory": "/app"}, "messages": list(messages)}


def message(role, *parts, **info):
    return {"info": {"role": role, **info}, "parts": list(parts)}


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def tool(name, arguments, **state):
    return {"type": "tool", "tool": name, "state": {"input": arguments, **state}}


@pytest.fixture
def database(tmp_path):
    def database(*sessions):
        path = tmp_path / "opencode.db"
        with closing(sqlite3.connect(path)) as db, db:
            db.executescript(
                "CREATE TABLE session(id, parent_id, directory, title, time_created);"
                "CREATE TABLE message(id, session_id, time_created, data); CREATE TABLE part(id, message_id, data);"
            )
            for created, (key, parent, used, parts) in enumerate(sessions):
                db.execute("INSERT INTO session VALUES (?, ?, '/app', '', ?)", (key, parent, created))
                db.execute("INSERT INTO message VALUES (?, ?, ?, ?)", (key, key, used, '{"role": "user"}'))
                for index, part in enumerate(parts):
                    data = part if isinstance(part, str) else json.dumps(part)
                    db.execute("INSERT INTO part VALUES (?, ?, ?)", (index, key, data))
        return path

    return database


def test_the_users_words_come_from_prompts_refusals_and_answers(load):
    refusal = "The user rejected permission to use this specific tool call with the following feedback: Keep it"
    question = {"questions": [{"question": "Which store?"}]}
    calls = [
        tool("bash", {"command": "rm db"}, status="error", error=refusal),
        tool("question", question, status="completed", metadata={"answers": [["SQLite"]]}),
    ]
    prompt = message("user", text("Tidy up"), text("Called the Read tool", synthetic=True))
    turns = load(export(prompt, message("assistant", *calls, **DONE))).turns
    words = [(turn.text, turn.via, turn.asked) for turn in turns if turn.role == "user"]
    assert words == [("Tidy up", "typed", ""), ("Keep it", "rejection", ""), ("SQLite", "answer", "Which store?")]
    assert turns[1].tool.outcome == "rejected"


@pytest.mark.parametrize(
    ("info", "ending", "detail"),
    [
        ({**DONE, "finish": "stop"}, "finished", "ended its turn"),
        ({**DONE, "error": {"name": "MessageAbortedError"}}, "interrupted", "you stopped"),
        ({**DONE, "error": {"name": "APIError", "data": {"message": "overloaded"}}}, "interrupted", "overloaded"),
        ({}, "interrupted", "cut off"),
    ],
)
def test_endings(load, info, ending, detail):
    judged = judge_ending(load(export(message("assistant", text("It works."), **info))))
    assert judged[0] == ending and detail in judged[1]


def test_a_compaction_summary_is_second_hand(load):
    session = load(export(message("assistant", text("So far"), summary=True, finish="stop", **DONE)))
    assert [turn.role for turn in session.turns] == ["summary"]


def test_the_latest_session_is_never_a_subagents(database):
    path = database(("main", None, 1, [text("Go")]), ("other", None, 5, []), ("child", "main", 9, [text("Search")]))
    other, child, main = read_all(path)
    assert (other.native_id, child.parent_id, read(path).native_id) == ("other", "main", "main")
    assert (main.turns[0].role, child.turns[0].role) == ("user", "plan")


def test_a_broken_row_costs_only_itself(database):
    session = read(database(("main", None, 1, [text("One"), '{"type": "te', text("Three")])))
    assert [(turn.line, turn.text) for turn in session.turns] == [(1, "One"), (3, "Three")]
    assert [loss.line for loss in session.damage] == [2]


def test_an_empty_database_says_so(database):
    with pytest.raises(TranscriptError, match="no sessions"):
        read(database())
