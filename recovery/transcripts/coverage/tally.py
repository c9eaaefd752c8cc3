"""What a reader was offered, and what it knew."""

from dataclasses import dataclass, field

from recovery.transcripts.coverage.prose import Place, strings_in
from recovery.transcripts.decoding.numbered_json import line_of
from recovery.transcripts.decoding.values import Json

_END_CHARS = 80


@dataclass(slots=True)
class Tally:
    has_records: bool = False
    offered: dict[str, tuple[int, Place]] = field(default_factory=dict)  # each text once, with its first line
    known: list[str] = field(default_factory=list)  # whether it became a turn or not
    _outputs: set[int] = field(default_factory=set)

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
