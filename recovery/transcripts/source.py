"""A transcript file, as readers see it."""

import re
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from io import BytesIO
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from recovery.core.errors import TranscriptError
from recovery.transcripts.decoding.databases import read_only_uri
from recovery.transcripts.decoding.document import read_values
from recovery.transcripts.decoding.jsonl import Json, Record, read_lines, read_records
from recovery.transcripts.decoding.limits import MAX_LINE_BYTES
from recovery.transcripts.decoding.numbered_json import Node
from recovery.transcripts.decoding.unpacking import open_plain, unpacks_whole
from recovery.transcripts.session import Damage

STDIN = Path("-")

# Bookkeeping can precede the first record that tells formats apart.
HEAD_RECORDS = 200
HEAD_BYTES = 4 << 20
TEXT_HEAD_BYTES = 256 << 10

_ARRAY = re.compile(r'\s*\[\s*\{\s*"')
# The first line may be the damaged one.
_PRETTY = re.compile(r'\s*+(?:[\[{][ \t]*\n|(?:[^\n]*+\n(?:\s*+[\[{][ \t]*\n)?\s*+)?"[^"\n]*"\s*:)')
_INDENTED_LINE = re.compile(r'^[ \t]*["\]}]', re.MULTILINE)
_JSON_OPENING = re.compile(r"\s*+(?:\{|\[\s*+[{\]])")
_FENCE_LINE = re.compile(r"^[ \t]*+(?:```|~~~)", re.MULTILINE)
_RECORD_LINE = re.compile(r'\n[ \t]*\{ ?"')


class Source:
    def __init__(self, path: Path, content: Path | None = None) -> None:
        """`content` is where the bytes are, if not at `path`."""
        self.path = path if path == STDIN else path.absolute()
        self._content = content or self.path
        if self._content.is_dir():
            raise TranscriptError(f"{path} is a folder. Pass one transcript, or run `recover triage` on the folder.")
        if not self._content.stat().st_size:
            raise TranscriptError(
                f"{path} is empty, so the session's record is incomplete. Check `git status` for what the agent changed."
            )
        self.cut_short = not unpacks_whole(self._content, path)

    def open(self) -> BinaryIO:
        """The content, decompressed and in UTF-8."""
        return open_plain(self._content)

    @cached_property
    def text_head(self) -> str:
        """The opening as text, for detection."""
        with self.open() as stream:
            return stream.read(TEXT_HEAD_BYTES).decode(errors="replace").replace("\r\n", "\n")

    @cached_property
    def head(self) -> list[Json]:
        """For detection: the first JSON Lines records, a document's opening, or an array's first elements."""
        if self.is_sqlite or self._quotes_records:
            return []
        with self.open() as stream:
            opening = stream.read(HEAD_BYTES)
            one_object = opening.lstrip().startswith(b"{") and b"\n{" not in opening.strip()
            found = []
            if not self._is_document:
                whole_lines = opening + stream.readline(MAX_LINE_BYTES)
                found = [record.data for record in islice(read_records(BytesIO(whole_lines), []), HEAD_RECORDS)]
        if self._is_document or (one_object and len(found) < 2):
            values = islice(read_values(BytesIO(opening), [], unwrap=True), HEAD_RECORDS)
            return [value for value in values if isinstance(value, dict)] or found
        return found

    @property
    def is_json(self) -> bool:
        """Unlike a text that quotes a record."""
        return self.text_head.lstrip().startswith(("{", "[")) and bool(self.head)

    @cached_property
    def opens_as_json(self) -> bool:
        return bool(_JSON_OPENING.match(self.text_head))

    @cached_property
    def _quotes_records(self) -> bool:
        """Whether it is mostly prose, with its JSON in code blocks."""
        if self.opens_as_json or not (fence := _FENCE_LINE.search(self.text_head)):
            return False
        lines = [line for line in map(str.strip, self.text_head.split("\n")) if line and not _FENCE_LINE.match(line)]
        prose = sum(line[0] not in '{}[]"' for line in lines)
        first = _RECORD_LINE.search(self.text_head)
        return (not first or fence.start() < first.start()) and prose > len(_RECORD_LINE.findall(self.text_head))

    @cached_property
    def _is_document(self) -> bool:
        """Whether records span lines or sit in an array, unlike in JSON Lines."""
        text = self.text_head
        if _ARRAY.match(text):
            return True
        return bool(_PRETTY.match(text)) and len(_INDENTED_LINE.findall(text)) > len(_RECORD_LINE.findall(text))

    def records(self, damage: list[Damage]) -> Iterator[Record]:
        """JSON Lines records, also when they were pretty-printed or gathered into an array."""
        if self._is_document:
            yield from (Record(value.line, 0, value) for value in self.elements(damage) if isinstance(value, Node))
        else:
            with self.open() as stream:
                yield from read_records(stream, damage)

    def lines(self, damage: list[Damage]) -> Iterator[tuple[int, str]]:
        """Numbered lines of text, without their line endings."""
        with self.open() as stream:
            for line in read_lines(stream, damage):
                try:
                    text = line.raw.decode()
                except UnicodeDecodeError:
                    text = line.raw.decode(errors="replace")
                    damage.append(Damage(line.number, "invalid UTF-8", line.offset))
                if "\0" in text:
                    text = text.replace("\0", "")
                    damage.append(Damage(line.number, "NUL bytes in place of data", line.offset))
                yield line.number, text.rstrip("\r\n")

    def document(self, damage: list[Damage]) -> object:
        """Whatever is intact of a JSON document. Its strings and objects know their lines: see `located`."""
        with self.open() as stream:
            values = read_values(stream, damage, unwrap=False)
            first = next(values, None)
            # Damage can close the document early; the rest then follows as further values.
            for value in values:
                if isinstance(first, list):
                    first += value if isinstance(value, list) else [value]
                elif isinstance(first, dict) and isinstance(value, dict):
                    first.update({key: child for key, child in value.items() if key not in first})
            return first

    def elements(self, damage: list[Damage]) -> Iterator[Any]:
        """A top-level array's elements, one at a time, parsed as by `document`. A top-level object is yielded whole."""
        with self.open() as stream:
            yield from read_values(stream, damage, unwrap=True)

    @cached_property
    def is_sqlite(self) -> bool:
        with self._content.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"

    @cached_property
    def tables(self) -> set[str]:
        """For detection: a database's tables, and none for any other file."""
        if not self.is_sqlite:
            return set()
        with self.database() as database:
            return {row[0] for row in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        """A read-only connection that also sees rows still in the write-ahead log."""
        with closing(sqlite3.connect(read_only_uri(self._content), uri=True)) as connection:
            connection.text_factory = lambda raw: raw.decode(errors="replace")
            yield connection


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    """Readers pass over a source more than once, so a pipe is first copied to a private temporary file."""
    if path != STDIN and not path.is_fifo():
        yield Source(path)
        return
    with TemporaryDirectory(prefix="recover-") as folder:
        copy = Path(folder) / "input"
        with copy.open("wb") as file:
            if path == STDIN:
                shutil.copyfileobj(sys.stdin.buffer, file)
            else:
                with path.open("rb") as pipe:
                    shutil.copyfileobj(pipe, file)
        yield Source(STDIN, copy)
