"""Cut a proposal or a diff into parts that are short enough to have one meaning, and find a quote in them."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from recovery.continuity.guard.diff import AddedLine
from recovery.continuity.guard.wording import sentences
from recovery.core.redaction import redactor

PART_CHARS = 400  # about what the embedding model reads


class Line(NamedTuple):
    text: str  # redacted
    file: str = ""
    number: int = 0
    removed: bool = False


class Part(NamedTuple):
    """Lines of one file, or sentences of a proposal."""

    lines: list[Line]

    @property
    def file(self) -> str:
        return self.lines[0].file

    @property
    def text(self) -> str:
        return "\n".join(line.text.strip() for line in self.lines)


def parts_of_proposal(text: str) -> list[Part]:
    pieces = (
        piece
        for sentence in sentences(redactor()(text))
        for piece in textwrap.wrap(sentence, PART_CHARS, break_on_hyphens=False)
    )
    return list(_packed(map(Line, pieces)))


def parts_of_diff(lines: Iterable[AddedLine]) -> list[Part]:
    redact, parts = redactor(), list[Part]()
    for file, group in groupby(lines, lambda line: line.file):
        own = list(group)
        # Together, since a secret may take several lines.
        texts = redact("\n".join(line.text for line in own)).split("\n")
        shown = zip(texts, own, strict=True)
        parts += _packed(Line(text, redact(file), line.number, line.removed) for text, line in shown if text.strip())
    return parts


def as_text(parts: Sequence[Part]) -> str:
    """As a model reads them."""
    rows = []
    for file, lines in groupby((line for part in parts for line in part.lines), lambda line: line.file):
        rows += [f"File {file}"] if file else []
        rows += [f"{'-' if line.removed else '+'} {line.text}" if file else line.text for line in lines]
    return "\n".join(rows)


def locate(quote: str, parts: Sequence[Part]) -> Line | None:
    """The quote as the parts have it, and the line where it starts. Case, spacing and punctuation may differ."""
    lines = sorted((line for part in parts for line in part.lines), key=lambda line: line.removed)
    text = "\n".join(line.text for line in lines)
    # A quote with a gap stands on its longest piece, provided that no piece is made up.
    pieces = sorted(filter(str.strip, re.split(r"\.{3}|…", quote)), key=len, reverse=True)
    spans = [whole] if (whole := _span(quote, text)) else [_span(piece, text) for piece in pieces]
    if not spans or not all(spans) or not spans[0]:
        return None
    start, end = spans[0]
    return lines[text.count("\n", 0, start)]._replace(text=" ".join(text[start:end].split()))


def _span(quote: str, text: str) -> tuple[int, int] | None:
    quote = quote.strip()
    if not (words := re.findall(r"[^\W_]+", quote)):
        return None
    exact = re.search(rf"(?<![A-Za-z0-9]){re.escape(quote)}(?![A-Za-z0-9])", text)
    loose = r"(?<![a-z0-9])" + r"[\W_]*".join(words) + r"(?![a-z0-9])"
    found = exact or re.search(loose, text, re.IGNORECASE)
    return found.span() if found else None


def _packed(lines: Iterable[Line]) -> Iterator[Part]:
    taken: list[Line] = []
    size = 0
    for line in lines:
        if taken and size + len(line.text.strip()) > PART_CHARS:
            yield Part(taken)
            taken, size = [], 0
        taken.append(line)
        size += len(line.text.strip())
    if taken:
        yield Part(taken)
