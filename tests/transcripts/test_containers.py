import gzip
import io
import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
import zstandard

from recovery.core.errors import TranscriptError
from recovery.transcripts import read
from recovery.transcripts.decoding import jsonl, unpacking
from recovery.transcripts.source import Source

SAMPLES = sorted((Path(__file__).parents[2] / "samples" / "formats").iterdir())
JSON_LINES = [path for path in SAMPLES if path.suffix == ".jsonl"]
SAVED_AS = {
    "gzip": lambda text: gzip.compress(text.encode()),
    "zstd": lambda text: zstandard.compress(text[:99].encode()) + zstandard.compress(text[99:].encode()),
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
}
LAID_OUT = {
    "pretty": lambda rows: "\n".join(json.dumps(row, indent=2) for row in rows),
    "array": lambda rows: json.dumps(rows),
    "pretty array": lambda rows: json.dumps(rows, indent="\t"),
    "blank lines": lambda rows: "\n\n".join(["", *map(json.dumps, rows)]),
}


@pytest.fixture
def codex(samples):
    return (samples / "formats" / "codex.jsonl").read_bytes()


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_any_encoding_or_compression_gives_the_same_turns(load, sample):
    clean = read(sample)
    for name, save in SAVED_AS.items():
        if name == "utf-16 with no mark" and not sample.read_bytes()[:1].isascii():
            with pytest.raises(TranscriptError, match="not a transcript"):  # only an ASCII opening shows the encoding
                load(save(sample.read_text(encoding="utf-8")))
            continue
        session = load(save(sample.read_text(encoding="utf-8")))
        assert (session.turns, session.damage, session.missing) == (clean.turns, clean.damage, clean.missing), name


@pytest.mark.parametrize("sample", JSON_LINES, ids=lambda path: path.name)
def test_any_layout_gives_the_same_turns_each_on_its_line(load, sample):
    def content(session):
        return [(t.role, t.text, t.tool and (t.tool.target, t.tool.outcome, t.tool.output)) for t in session.turns]

    rows = [json.loads(line) for line in sample.read_bytes().splitlines()]
    for name, lay_out in LAID_OUT.items():
        text = lay_out(rows)
        session = load(text.encode())
        assert (content(session), session.damage) == (content(read(sample)), []), name
        for turn in session.turns:
            if turn.role in ("user", "agent") and (written := json.dumps(turn.text)[1:-1]) in text:
                assert written in text.split("\n")[turn.line - 1], name


def test_standard_input(monkeypatch, load, codex):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(codex))))
    session = read(Path("-"))
    assert (session.transcript, session.turns) == ("-", load(codex).turns)


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_a_cut_archive_keeps_its_start_and_is_incomplete(load, codex, compress):
    session = load(compress(codex) + compress(codex)[:20])
    assert (session.turns, session.missing) == (load(codex).turns, "the compressed file breaks off before its end")


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_unpacking_is_limited(monkeypatch, load, compress):
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(TranscriptError, match="unpacks to more than the limit"):
        load(compress(b"\n" * (4 << 20)))


def test_a_line_past_a_limit_makes_the_session_incomplete(monkeypatch, load, codex):
    assert "line 7 was not read: JSON nested" in load(codex, b'{"a":' * 50_000 + b"\n").missing
    monkeypatch.setattr(jsonl, "MAX_LINE_BYTES", 1000)
    session = load(codex, {"text": "x" * 2000})
    assert "line 7 was not read: line longer" in session.missing
    assert session.turns == load(codex).turns


def test_a_database_shows_its_log_and_is_left_as_found(tmp_path):
    path = tmp_path / "a #1.db"
    with closing(sqlite3.connect(path)) as writer:
        writer.executescript("pragma journal_mode=wal; create table t(n); insert into t values (7);")
        with Source(path).database() as reader:
            assert reader.execute("select n from t").fetchall() == [(7,)]
            with pytest.raises(sqlite3.OperationalError, match="readonly"):
                reader.execute("delete from t")
    with Source(path).database() as reader:
        assert reader.execute("select n from t").fetchall() == [(7,)]
    assert list(tmp_path.iterdir()) == [path]


def test_a_ruined_database_is_refused_in_one_line(load):
    with pytest.raises(TranscriptError):
        load(b"SQLite format 3\0" + b"junk" * 500)
