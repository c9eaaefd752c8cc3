"""The same story, as each agent writes it."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recovery.core.errors import TranscriptError
from recovery.transcripts import read
from recovery.transcripts.ending import judge_ending

SAMPLES = Path(__file__).parents[2] / "samples" / "formats"
RESUME = {
    "gemini.jsonl": "gemini --resume 5d0c9a52-7f3e-4b1a-9c66-2e8f41b7d003",
    "opencode.json": "opencode --session ses_4c1ledger",
    "copilot.jsonl": "copilot --resume=b81f6c2e-30d4-4a57-8e19-7a5c0d92f4e6",
    "pi.jsonl": "pi --session e27a90d4-6b15-4c83-a2f0-91d3c5e8b746",
    "qwen.jsonl": "qwen --resume 3f6b1c80-52ad-4e97-b0c4-8d17e5a9f221",
    "droid.jsonl": "droid --resume a94d2e17-0c6b-4f35-8a72-5be1c3d8f640",
    "kiro.json": "kiro-cli chat --resume-id 7c05e3b9-d841-4a6e-93f2-1e6a0b4c8d57",
    "goose.json": "goose session --resume --session-id 20260304_1",
    "amp.json": "amp threads continue T-58c1f0a7-9e24-4d6b-b3a8-c07d2e61f493",
    "antigravity.jsonl": "",
    "kimi.jsonl": "",
    "grok.jsonl": "",
    "openhands.jsonl": "",
}
NAMED_BESIDE = ("kimi.jsonl", "grok.jsonl", "openhands.jsonl")  # another file holds the id and the folder


@pytest.mark.parametrize("name", RESUME)
def test_the_story_is_read_whole(name):
    session = read(SAMPLES / name)
    cwd = "" if name in NAMED_BESIDE else "/home/sam/ledger"
    assert (session.format, session.cwd, session.damage) == (Path(name).stem, cwd, [])
    assert (session.unread, session.unknown_types) == (None, {})
    assert session.resume_command == RESUME[name]
    assert [turn.role for turn in session.turns] == ["user", "thinking", "agent", "tool", "tool", "agent", "tool"]
    assert session.turns[0].time[:19] == ("" if name == "grok.jsonl" else "2026-03-04T09:00:01")
    edit, failed, hung = (turn.tool for turn in session.turns if turn.tool)
    assert (edit.action, edit.files, edit.outcome) == ("edit", ["/home/sam/ledger/importer.py"], "ok")
    assert edit.before and edit.after
    assert (failed.outcome, hung.outcome) == ("failed", "unknown")
    assert "KeyError" in failed.output
    assert judge_ending(session) == ("interrupted", "during `pytest -q` (no result)")
    lines = (SAMPLES / name).read_text(encoding="utf-8").split("\n")
    assert all(json.dumps(turn.text)[1:-1] in lines[turn.line - 1] for turn in session.turns)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(name=st.sampled_from(sorted(RESUME)), share=st.floats(0, 1))
def test_a_cut_file_keeps_what_was_said_on_its_whole_lines(tmp_path_factory, name, share):
    whole = (SAMPLES / name).read_bytes()
    kept = whole[: int(len(whole) * share)]
    intact = [turn.text for turn in read(SAMPLES / name).turns if turn.text and turn.line <= kept.count(b"\n")]
    path = tmp_path_factory.mktemp("cut") / name
    path.write_bytes(kept)
    try:
        found = [turn.text for turn in read(path).turns if turn.text]
    except TranscriptError:
        found = []
    assert found[: len(intact)] == intact
