import json

import pytest

from recovery.transcripts import read_all
from recovery.transcripts.ending import judge_ending


@pytest.fixture
def rows(samples):
    return [json.loads(line) for line in (samples / "formats" / "claude-stream.jsonl").read_bytes().splitlines()]


def test_a_run(load, rows):
    session = load(*rows)
    assert (session.format, session.native_id, session.cwd) == ("claude-stream", "5e1f0c1a-kiosk", "/work/kiosk")
    assert [(turn.line, turn.role) for turn in session.turns] == [(2, "agent"), (2, "tool"), (4, "agent"), (5, "event")]
    assert (session.turns[1].tool.outcome, judge_ending(session)[0]) == ("failed", "finished")


def test_a_run_that_broke_off_says_why(load, rows):
    assert judge_ending(load(*rows[:-1])) == ("interrupted", "the run ends without its result")
    stopped = rows[-1] | {"subtype": "error_max_turns"}
    assert judge_ending(load(*rows[:-1], stopped)) == ("interrupted", "the run reached its limit of turns")


def test_runs_are_split_and_a_subagent_only_reports(load, rows, tmp_path):
    second = [row | {"session_id": "two", "parent_tool_use_id": "t0"} for row in rows[1:4]]
    assert [turn.role for turn in load(*rows, *second).turns] == ["report", "report"]
    assert [session.native_id for session in read_all(tmp_path / "session.jsonl")] == ["5e1f0c1a-kiosk", "two"]
