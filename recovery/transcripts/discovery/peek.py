"""Cheap looks into files that may be damaged or in use. Trouble gives an empty answer: the readers report it."""

import os
import re
from contextlib import closing
from pathlib import Path
from typing import Any

from recovery.core.files import read_text
from recovery.transcripts.decoding.databases import read_only_uri

_FIRST_LOOK = 4 << 10
_LAST_LOOK = 4 << 20  # a pasted image can come before the first record that names a folder


def opening(path: Path, size: int = _FIRST_LOOK) -> bytes:
    try:
        with path.open("rb") as file:
            return _decompressed(file, size) if path.suffix == ".zst" else file.read(size)
    except (OSError, ValueError):  # a name from a file may hold a NUL
        return b""


def last_bytes(path: Path, size: int) -> bytes:
    try:
        with path.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - size))
            return file.read()
    except OSError:
        return b""


def opening_with(path: Path, key: str) -> bytes:
    """As little of the file as holds a value for `key`."""
    size = _FIRST_LOOK
    while len(data := opening(path, size)) == size < _LAST_LOOK and not field(data, key):
        size *= 32
    return data


def field(data: bytes, key: str) -> str:
    """The first string under `key`. Inside another string the quotes are escaped, so a mention never matches."""
    found = re.search(rb'"%b"\s*:\s*("[^"\\\n]*(?:\\.[^"\\\n]*)*")' % key.encode(), data)
    if found and found[1].isascii() and (plain := found[1][1:-1].decode()).isprintable() and "\\" not in plain:
        return plain  # nearly always, and boot is spared loading orjson
    return str(parse(found[1]) or "") if found else ""


def parse(data: bytes | str) -> Any:
    import orjson

    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        return None


def document(path: Path) -> Any:
    return parse(read_text(path, follow_links=True))


def rows(database: Path, query: str, *values: str) -> list[Any]:
    import sqlite3

    try:
        with closing(sqlite3.connect(read_only_uri(database), uri=True, timeout=0.02)) as connection:
            return connection.execute(query, values).fetchall()
    except (OSError, sqlite3.Error):
        return []


def _decompressed(file: Any, size: int) -> bytes:
    import zstandard

    try:
        return zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True).read(size)
    except zstandard.ZstdError:
        return b""
