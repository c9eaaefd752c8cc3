"""What a reader was offered, and what it knew."""

from recovery.transcripts.coverage.prose import Place, strings_in
from recovery.transcripts.decoding.numbered_json import line_of
from recovery.transcripts.decoding.values import Json

_END_CHARS = 80


class Tally:
    def __init__(self) -> None:
        self.has_records = False
        self.offered: dict[str, tuple[int, Place]] = {}  # each text once, with its first line
        self.known: list[str] = []  # whether it became a turn or not
        self._outputs: set[int] = set()

    def offer(self, record: Json, line: int) -> None:
        self.has_records = True
        for text, place in strings_in(record):
            if text not in self.offered and _end(text) not in self._outputs:
                self.offered[text] = line_of(text, line), place

    def note_output(self, output: str) -> None:
        """A tool's output is too large to keep, and may follow a heading, so it is known by its end."""
        self._outputs.add(_end(output))


def _end(text: str) -> int:
    return hash(text.rstrip()[-_END_CHARS:])
