"""A transcript file, as readers see it."""

from collections.abc import Iterator
from functools import cached_property
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from recovery.errors import TranscriptError
from recovery.transcripts.jsonl import MAX_LINE_BYTES, Json, Record, read_records
from recovery.transcripts.session import Damage

# Bookkeeping can precede the first record that tells formats apart.
HEAD_RECORDS = 200
HEAD_BYTES = 4 << 20


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        if path.is_dir():
            raise TranscriptError(f"{path} is a folder. Pass one transcript, or run `recover triage` on the folder.")
        if not path.stat().st_size:
            raise TranscriptError(f"{path} is empty: the agent saved nothing. Check `git status` for what it changed.")

    def open(self) -> BinaryIO:
        return self.path.open("rb")

    @cached_property
    def head(self) -> list[Json]:
        """The first JSON Lines records, for detection."""
        with self.open() as stream:
            opening = stream.read(HEAD_BYTES) + stream.readline(MAX_LINE_BYTES)
        return [record.data for record in islice(read_records(BytesIO(opening), []), HEAD_RECORDS)]

    def records(self, damage: list[Damage]) -> Iterator[Record]:
        with self.open() as stream:
            yield from read_records(stream, damage)
