"""Every format's sample, cut or corrupted."""

import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recovery.core.errors import TranscriptError
from recovery.transcripts import read_all
from recovery.transcripts.ending import judge_ending

SAMPLES = sorted((Path(__file__).parents[2] / "samples" / "formats").iterdir())
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
# Each example overwrites the same scratch file.
sharing_a_file = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def spoken(path, content):
    """What people and agents said, or None if the file is refused."""
    path.write_bytes(content)
    try:
        sessions = list(read_all(path))
    except TranscriptError:
        return None
    for session in sessions:
        judge_ending(session)
    return [turn for session in sessions for turn in session.turns if turn.role in ("user", "agent")]


def lost(turns, kept):
    text = "\n".join(turn.text for turn in kept or [])
    return [turn for turn in turns if turn.text not in text]


@each_sample
@sharing_a_file
@given(data=st.data())
def test_a_cut_at_any_byte_keeps_the_turns_before_it(tmp_path, sample, data):
    content, path = sample.read_bytes(), tmp_path / "damaged"
    head = content[: data.draw(st.integers(0, len(content)))]
    turns, kept = spoken(path, content), spoken(path, head)
    last_line = head.count(b"\n") + 1
    before = [turn for turn in turns if turn.line_at(len(turn.text)) < last_line]
    # In a document, the turn nearest the cut may have lost the field that names its speaker.
    whole = before if sample.suffix == ".jsonl" else before[:-1]
    assert lost(whole, kept) == []


@each_sample
@sharing_a_file
@given(data=st.data(), junk=st.binary(min_size=1, max_size=40))
def test_a_corrupted_line_costs_only_its_own_record(tmp_path, sample, data, junk):
    lines, path = sample.read_bytes().split(b"\n"), tmp_path / "damaged"
    turns = spoken(path, b"\n".join(lines))
    index = data.draw(st.integers(0, len(lines) - 1))
    ruined = lines[index]
    lines[index] = b"\xff" + junk.replace(b"\n", b"")
    missing = lost(turns, spoken(path, b"\n".join(lines)))
    if sample.suffix == ".jsonl":
        assert [
            turn for turn in missing if json.dumps(turn.text)[1:20].encode() not in ruined and turn.line != index + 1
        ] == []
    elif len(missing) > 2:
        # The line was what marked the format, or named the list of turns. That must never pass for an empty session.
        assert sample.name == "text.md" or re.search(
            rb'"(mapping|chat_messages|messages|info|log_entries|conversation)": [\[{]', ruined
        )
        with suppress(TranscriptError):
            assert all(session.missing for session in read_all(path))
