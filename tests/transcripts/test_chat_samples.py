"""The same story, as editors, chat sites and APIs write it."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recovery.core.errors import TranscriptError
from recovery.transcripts import read, read_all
from recovery.transcripts.ending import judge_ending

SAMPLES = Path(__file__).parents[2] / "samples" / "formats"
NAMES = ["vscode-chat.jsonl", "cursor.jsonl", "cline.json", "chatgpt.json", "claude-ai.json", "messages.json"]


def said(session):
    return [turn.text for turn in session.turns if turn.text and not turn.event]


@pytest.mark.parametrize("name", NAMES)
def test_the_story_is_read_whole(name):
    session = read(SAMPLES / name)
    assert (session.format, session.damage) == (Path(name).stem, [])
    assert [turn.text for turn in session.turns if turn.role == "user"] == [
        "Make the importer accept the bank's CSV files. Do not add pandas."
    ]
    assert [turn.text[:15] for turn in session.turns if turn.role == "agent"] == ["I chose Decimal", "The header star"]
    *_, failed, hung = (turn.tool for turn in session.turns if turn.tool)
    if session.format != "cursor":  # which keeps no results
        assert failed.outcome == "failed" and "KeyError" in failed.output
    assert (hung.outcome, judge_ending(session)[0]) == ("unknown", "interrupted")
    lines = (SAMPLES / name).read_text(encoding="utf-8").split("\n")
    assert all(json.dumps(turn.text)[1:-1] in lines[turn.line - 1] for turn in session.turns)


@pytest.mark.parametrize("name", NAMES[:3] + NAMES[-1:])
def test_edits_name_their_file(name):
    edits = [turn.tool for turn in read(SAMPLES / name).turns if turn.tool and turn.tool.action == "edit"]
    assert [(Path(edit.files[0]).name, edit.outcome) for edit in edits] == [("importer.py", "ok")]


@pytest.mark.parametrize("name", NAMES)
@given(share=st.floats(0, 1))
def test_a_cut_file_keeps_what_was_said_on_its_whole_lines(tmp_path_factory, name, share):
    whole = (SAMPLES / name).read_bytes()
    kept = whole[: int(len(whole) * share)]
    intact = [turn.text for turn in read(SAMPLES / name).turns if turn.text and turn.line <= kept.count(b"\n")]
    path = tmp_path_factory.mktemp("cut") / name
    path.write_bytes(kept)
    try:
        found = said(read(path))
    except TranscriptError:
        found = []
    assert found[: len(intact)] == intact


@pytest.mark.parametrize("folder", ["vscode-chat", "cursor", "cline-roo", "chatgpt", "claude-ai", "messages"])
def test_files_from_other_authors_are_read(shared, folder):
    paths = [path for path in (shared / "formats" / "samples" / folder).iterdir() if "events" not in path.name]
    sessions = [session for path in paths for session in read_all(path)]
    assert {session.format for session in sessions} == {folder.removesuffix("-roo")}
    assert len({session.id for session in sessions}) == len(sessions)
    assert all(session.turns[0].role == "user" and not session.damage for session in sessions)
