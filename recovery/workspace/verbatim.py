"""Find an item that a doc holds word for word, as `--write-back` leaves it. Length and language do not matter."""

import html
import re
from itertools import groupby

from extractors.schema import Item
from extractors.terms import terms
from recovery.workspace.index import NoteIndex
from recovery.workspace.notes import Note, is_doc

DISTINCT_LETTERS = 30  # a shorter statement may be part of any sentence, so it has to fill a line
MAX_LETTERS_APART = 1000  # between a statement and its reason

_MARKUP = re.compile(r"[\W_]+")


def find_verbatim(item: Item, index: NoteIndex) -> list[Note]:
    """The notes from the statement to its reason; none unless one doc has both."""
    statement, why = _letters(item.statement), _letters(item.why)
    for notes in _likely_docs(item, index):
        pieces = [_letters(note.text) for note in notes]
        text = "".join(pieces)
        for match in re.finditer(re.escape(statement), text) if statement else ():
            start, end = match.span()
            if why:
                reach = len(why) + MAX_LETTERS_APART
                found = text.find(why, start, end + reach)
                if found < 0:
                    continue
                end = max(end, found + len(why))
            holding = _between(notes, pieces, start, end)
            if len(statement) + len(why) >= DISTINCT_LETTERS or _fills_a_line(statement, why, holding[0]):
                return holding
    return []


def _letters(text: str) -> str:
    """What survives Markdown's escapes, emphasis and wrapping."""
    return _MARKUP.sub("", html.unescape(text)).casefold()


def _likely_docs(item: Item, index: NoteIndex) -> list[list[Note]]:
    """The docs that have the statement's rarest terms, each as its notes."""
    sources = {note.source for note in index.notes}
    for term in sorted(terms(item.statement), key=index.weight)[-8:]:
        sources &= {index.notes[number].source for number in index.holders.get(term, ())}
    docs = set(filter(is_doc, sources))
    return [list(notes) for source, notes in groupby(index.notes, lambda note: note.source) if source in docs]


def _between(notes: list[Note], pieces: list[str], start: int, end: int) -> list[Note]:
    holding, offset = [], 0
    for note, piece in zip(notes, pieces, strict=True):
        if offset < end and offset + len(piece) > start:
            holding.append(note)
        offset += len(piece)
    return holding


def _fills_a_line(statement: str, why: str, note: Note) -> bool:
    """Apart from a label or number before it, as in "## 3. Decision: Use tabs"."""
    return any(
        re.fullmatch(rf"\d*{re.escape(statement)}(?:.{{0,{12 if why else 0}}}{re.escape(why)})?", _letters(part))
        for line in note.text.splitlines()
        for part in (line, line.partition(":")[2])
    )
