import pytest

from recovery.core.errors import TranscriptError
from recovery.transcripts import read

READER = """
from extractors.turns import Turn
from recovery.transcripts.session import Session

def detect(source):
    return source.text_head.startswith("ACME")

def read(source):
    yield Session("acme", "Acme", turns=[Turn(2, "user", source.text_head.split("\\n")[1])])
"""


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    info = tmp_path / "site" / "acme-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: acme\nVersion: 1.0\n", encoding="utf-8")
    (info / "entry_points.txt").write_text(
        "[recover.readers]\nabsent = no_such\nacme = acme_reader\n", encoding="utf-8"
    )
    (info.parent / "acme_reader.py").write_text(READER, encoding="utf-8")
    monkeypatch.syspath_prepend(info.parent)


def test_an_installed_reader_is_used_despite_a_broken_one(load, caplog):
    assert [turn.text for turn in load(b"ACME\nhello").turns] == ["hello"]
    assert "Skipped the reader 'absent'" in caplog.text


def test_a_known_format_loads_none(samples, caplog):
    assert (read(samples / "formats" / "codex.jsonl").format, caplog.text) == ("codex", "")


def test_a_crash_names_the_reader(load):
    with pytest.raises(TranscriptError, match="The reader 'acme' failed"):
        load(b"ACME")
