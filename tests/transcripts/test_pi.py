import pytest

from recovery.transcripts.ending import judge_ending

HEADER = {"type": "session", "id": "abc", "cwd": "/app", "timestamp": "2026-03-04T09:00:00Z"}


def entry(key, parent, role, content, **fields):
    return {"type": "message", "id": key, "parentId": parent, "message": {"role": role, "content": content, **fields}}


def test_turns_off_the_last_branch_are_abandoned_but_a_gap_is_not_a_branch(load):
    session = load(
        HEADER,
        entry("1", None, "user", "Add a cache"),
        entry("2", "1", "assistant", "Using Redis"),
        {"type": "branch_summary", "id": "3", "parentId": "1", "summary": "Redis needs a server"},
        entry("5", "lost", "user", "Use a file"),
        entry("6", "6", "assistant", "Done"),
    )
    assert [turn.text for turn in session.turns if turn.abandoned] == ["Using Redis"]
    assert session.turns[2].role == "summary"


def test_a_fork_marks_what_it_copied(load):
    session = load(
        {**HEADER, "parentSession": "C:\\pi\\2026-03-03_first.jsonl"},
        {**entry("1", None, "user", "Old"), "timestamp": "2026-03-03T09:00:00Z"},
        {**entry("2", "1", "user", "New"), "timestamp": "2026-03-04T09:01:00Z"},
    )
    assert (session.parent_id, [turn.inherited for turn in session.turns]) == ("first", [True, False])


@pytest.mark.parametrize(
    ("reason", "detail"),
    [("stop", "ended its turn"), ("aborted", "you stopped"), ("error", "overloaded"), ("length", "cut off")],
)
def test_endings(load, reason, detail):
    reply = entry("1", None, "assistant", "It works.", stopReason=reason, errorMessage="overloaded")
    assert detail in judge_ending(load(HEADER, reply))[1]
