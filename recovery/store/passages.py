"""A conversation's prose, cut into passages that can be searched and cited."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from extractors.turns import Role, Turn
from recovery.core.ids import passage_id

# Raise this when the cuts move: the caches that hold passage ids then rebuild themselves.
PASSAGES_VERSION = 2
MAX_CHARS = 700
MIN_CHARS = 12

_SENTENCE = re.compile(r"\S.*?(?:(?<!\d)[.!?](?=\s)|[。！？]|$)", re.MULTILINE)

Span = tuple[int, int]


@dataclass(slots=True, frozen=True)
class Passage:
    id: str
    role: Role
    text: str  # exactly as its turn has it
    line: int
    offset: int  # where it starts in its turn's text
    file: str = ""
    time: str = ""
    multiline: bool = False  # as in `Turn`


def passages(session_id: str, turns: Iterable[Turn]) -> list[Passage]:
    """Every distinct passage, in order. Tool calls and events are not prose."""
    found: dict[str, Passage] = {}
    seen: set[str] = set()
    for turn in turns:
        if turn.role in ("tool", "event"):
            continue
        for start, end in _packed(sentence_spans(turn.text)):
            text = turn.text[start:end]
            if len(text) < MIN_CHARS or text in seen:
                continue
            seen.add(text)
            line, place = turn.line_at(start), start
            # One line can hold several turns, each with an offset 0.
            while (key := passage_id(session_id, turn.file, line, place)) in found:
                place += 1
            found[key] = Passage(key, turn.role, text, line, start, turn.file, turn.time, turn.multiline)
    return list(found.values())


def sentence_spans(text: str, longest: int = MAX_CHARS) -> Iterator[Span]:
    """Sentences and lines, with any that is too long cut at a space."""
    for match in _SENTENCE.finditer(text):
        start, end = match.start(), match.start() + len(match.group().rstrip())
        while end - start > longest:
            space = text.rfind(" ", start + longest // 2, start + longest)
            yield start, space if space > 0 else start + longest
            start = space + 1 if space > 0 else start + longest
        yield start, end


def _packed(spans: Iterable[Span]) -> list[Span]:
    packed: list[Span] = []
    for start, end in spans:
        if packed and end - packed[-1][0] <= MAX_CHARS:
            packed[-1] = packed[-1][0], end
        else:
            packed.append((start, end))
    return packed
