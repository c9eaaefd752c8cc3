"""How near points are to each other, or to a text: by meaning, by words and by file. It needs no search index."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from extractors.terms import terms
from recovery.core.errors import StoreError
from recovery.core.ids import digest
from recovery.memory import database
from recovery.memory.positions import Position
from recovery.search.embedding import DIMENSIONS, embedder_for
from recovery.search.embedding_models import models

BY_WORDS, BY_FILE = 0.6, 0.1  # beside the cosine of their meanings

Scores = NDArray[np.float32]


class Nearness:
    """Each method gives a score for every one of the positions, in their order. About 0.5 and up is the same subject."""

    def __init__(self, positions: Sequence[Position], excess: Mapping[str, float] | None = None) -> None:
        """If they were picked from many for their terms, `excess` is how many times commoner that has made each term."""
        self.positions = positions
        self._meanings = vectors([each.statement for each in positions])
        words = [terms(" ".join((each.statement, each.before, *each.rejected))) for each in positions]
        self._words = _Overlap(words, excess or {})
        self._files = _Overlap([_names(each.files) for each in positions], {})

    def to_text(self, text: str, files: Sequence[str] = (), vector: Scores | None = None) -> Scores:
        meaning = self._meanings @ (vectors([text], keep=False)[0] if vector is None else vector)
        return np.asarray(
            meaning + BY_WORDS * self._words.with_(terms(text)) + BY_FILE * self._files.with_(_names(files)), np.float32
        )

    def to_position(self, number: int) -> Scores:
        """What a point changed, or turned down, is often nearer to the point that it replaces than its statement is."""
        position = self.positions[number]
        others = vectors([text for text in (position.before, *position.rejected[:2]) if text])
        meaning: Scores = (self._meanings @ np.vstack([self._meanings[number], others]).T).max(axis=1)
        words = self._words.with_(self._words.sets[number])
        return np.asarray(
            meaning + BY_WORDS * words + BY_FILE * self._files.with_(self._files.sets[number]), np.float32
        )


def vectors(texts: Sequence[str], *, keep: bool = True) -> Scores:
    """A row for each text: its unit vector, or zeros if the model cannot read it or is not there."""
    chosen = models()
    names, known = [digest(chosen.for_text(text), text) for text in texts], dict[str, bytes]()
    if keep and texts:
        with suppress(StoreError), database.reading() as rows:  # they can be made again
            query = "SELECT * FROM vectors WHERE text IN (SELECT value FROM json_each(?))"
            known = dict(rows.execute(query, (json.dumps(names),)))
    made = {}
    for name, text in zip(names, texts, strict=True):
        if name not in known and (embedder := embedder_for(text)):
            known[name] = embedder.embed(text).tobytes()
            if embedder.model == chosen.for_text(text):  # and not one that stands in for it
                made[name] = known[name]
    if keep and made:
        with suppress(StoreError), database.writing() as rows:
            rows.executemany("REPLACE INTO vectors VALUES (?, ?)", made.items())
    nothing = bytes(4 * DIMENSIONS)
    return np.frombuffer(b"".join(known.get(name, nothing) for name in names), np.float32).reshape(-1, DIMENSIONS)


class _Overlap:
    """The cosine of two sets, in which a rare member weighs more."""

    def __init__(self, sets: list[set[str]], excess: Mapping[str, float]) -> None:
        self.sets, self._excess, holders = sets, excess, defaultdict(list)
        for number, members in enumerate(sets):
            for member in members:
                holders[member].append(number)
        self._holders = {member: np.array(numbers) for member, numbers in holders.items()}
        self._norms = np.array([self._norm(members) for members in sets], np.float32)

    def with_(self, members: set[str]) -> Scores:
        shared = np.zeros(len(self.sets), np.float32)
        for member in sorted(members & self._holders.keys()):
            shared[self._holders[member]] += self._weight(member)
        return shared / (self._norms * np.float32(self._norm(members)))

    def _weight(self, member: str) -> float:
        holders = len(self._holders.get(member, ())) / self._excess.get(member, 1)
        return math.log(1 + len(self.sets) / max(1, holders)) ** 2

    def _norm(self, members: set[str]) -> float:
        return math.sqrt(math.fsum(map(self._weight, members))) or 1.0


def _names(files: Sequence[str]) -> set[str]:
    return {file.replace("\\", "/").rpartition("/")[2] for file in files}
