import io
import json
import zipfile

import pytest

from recovery.core.errors import TranscriptError
from recovery.transcripts import read, read_all
from recovery.transcripts.decoding import unpacking


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def conversations(*names, indent=None):
    said = [{"sender": "human", "text": "Cache the tables."}]
    return json.dumps([{"uuid": name, "chat_messages": said} for name in names], indent=indent)


SPLIT = {"conversations-001.json": conversations("b", "c"), "conversations-000.json": conversations("a")}


@pytest.mark.parametrize(
    "files",
    [
        {"users.json": '[{"uuid": "u"}]', "conversations.json": conversations("a", "b", "c")},
        {"x/conversations.json": conversations("a", "b", "c"), "__MACOSX/x/._conversations.json": "\0" * 99},
        {**SPLIT, "shared_conversations.json": conversations("z"), "chat.html": "<html></html>"},
        {f"conversations-00{n}.json": conversations(*names, indent=2) for n, names in enumerate(["", "a", "bc"])},
        {"Activity/Conversations__1-chatgpt-0001.zip": zipped(SPLIT), "Activity/Files__1.zip": zipped({"a": "b"})},
        {"mine.json": conversations("a", "b", "c")},
    ],
)
def test_every_conversation_is_read(tmp_path, files):
    (path := tmp_path / "export").write_bytes(zipped(files))
    assert [(each.native_id, each.damage, each.missing) for each in read_all(path)] == [(n, [], "") for n in "abc"]


def test_a_zip_gives_the_turns_and_lines_of_the_file_in_it(load, samples):
    sample = samples / "formats" / "chatgpt.json"
    assert load(zipped({"conversations.json": sample.read_bytes(), "user.json": "{}"})).turns == read(sample).turns


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (zipped(SPLIT)[:-30], "Download it again"),
        (zipped({"a.png": "x" * 99, "b.png": "x" * 99}), "no conversations"),
        (zipped(SPLIT, zipfile.ZIP_BZIP2), "Unzip it"),
    ],
)
def test_a_zip_that_cannot_be_read_says_why(load, content, advice):
    with pytest.raises(TranscriptError, match=advice):
        load(content)


def test_a_corrupted_part_makes_the_reading_incomplete(load):
    session = load(zipped(SPLIT, zipfile.ZIP_STORED).replace(b'"uuid": "c"', b'"uuid": "d"'))
    assert (session.native_id, session.missing) == ("a", "the compressed file breaks off before its end")


def test_the_limit_on_unpacked_size_holds(load, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(TranscriptError, match="limit"):
        load(zipped({"conversations.json": " " * 5_000_000}))
