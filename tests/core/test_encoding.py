import os

import pytest

from recovery.core.config import load_config
from recovery.core.encoding import decode, encodable
from recovery.core.errors import DocError
from recovery.core.files import read_text
from recovery.operations.docs.markdown_files import text_of
from recovery.transcripts.decoding.unpacking import open_plain

TEXT = "# Café 数据\r\nNo retries: they double charges.\r\n"
MARKED = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]


@pytest.mark.parametrize("encoding", [*MARKED, "utf-16-le", "utf-16-be"])
def test_any_unicode_encoding_reads_the_same(tmp_path, home, encoding):
    (path := tmp_path / "notes.md").write_bytes(TEXT.encode(encoding))
    assert decode(path.read_bytes(), strict=True) == TEXT
    assert read_text(path) == TEXT.replace("\r\n", "\n")
    with open_plain(path) as stream:
        assert stream.read().decode() == TEXT
    home.mkdir()
    (home / "config.toml").write_bytes('# Ours\rmodel = "claude-cli"\r\n'.encode(encoding))
    assert load_config().model == "claude-cli"


def test_bad_bytes_are_replaced_unless_strict():
    assert (decode(b"caf\xe9!"), encodable("a\udce9")) == ("caf\ufffd!", "a?")
    with pytest.raises(UnicodeDecodeError):
        decode(b"caf\xe9!", strict=True)


@pytest.mark.parametrize("damage", [b"\0", b"a\0", b"\0" * 4096, b"\xff\xfe", b"\xfe\xff"])
@pytest.mark.parametrize("text", ['{"type": "user"}\n' * 50, "User: hello there\nAssistant: hello\n" * 50])
def test_damage_at_the_start_of_a_transcript_does_not_garble_the_rest(tmp_path, damage, text):
    (path := tmp_path / "session").write_bytes(damage + text.encode())
    with open_plain(path) as stream:
        assert stream.read() == damage + text.encode()


@pytest.mark.parametrize("content", [b"\0\1binary", b"x\0binary", b"caf\xe9!", TEXT.encode("utf-16-le")])
def test_a_doc_is_refused_rather_than_guessed(content):
    with pytest.raises(DocError):
        text_of(content)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs pipes and links")
def test_only_plain_text_files_are_read(tmp_path):
    (tmp_path / "text").write_bytes(b"one two")
    (tmp_path / "binary").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    (tmp_path / "link").symlink_to(tmp_path / "text")
    os.mkfifo(tmp_path / "pipe")
    assert [read_text(tmp_path / name) for name in ("binary", "link", "pipe", "missing", ".")] == [""] * 5
    assert read_text(tmp_path / "link", max_bytes=3, follow_links=True) == "one"
