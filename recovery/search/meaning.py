"""What a query means, and how close a text comes to it."""

from typing import NamedTuple

import numpy as np

from recovery.search.embedding import Embedder, embedder_for
from recovery.search.index.rows import Row
from recovery.search.index.vectors import faces
from recovery.search.terms import keywords

_STRETCH = 32  # tokens: about a sentence
_BAG_SCALE = np.float32(0.7)  # bags of words are more alike than the texts are


class Closeness(NamedTuple):
    cosine: float  # of the query with the row's closest stretch
    echo: float  # the mean cosine of each of the query's tokens with its closest in the row, rare ones counting more


class Meaning:
    def __init__(self, query: str, embedder: Embedder) -> None:
        self.embedder = embedder
        self.reading = embedder.read(query)
        # Times a row's gist, this gives about the cosine that reading the row would.
        self.gist = _BAG_SCALE * embedder.gist(keywords(query)) if embedder.bridge is None else self.reading.vector

    def by_gist(self, text: str) -> float:
        return float(self.embedder.gist(text) @ self.gist)

    def by_reading(self, row: Row) -> Closeness:
        """This is most of a search's time, so only the best few rows get it."""
        readings = [self.embedder.read(face) for face in faces(row)]
        stretches = [
            each.tokens[start : start + _STRETCH].sum(axis=0)
            for each in readings
            for start in range(0, max(len(each.tokens) - _STRETCH // 2, 1), _STRETCH // 2)
        ]
        vectors = np.array([*stretches, *(each.vector for each in readings)])
        cosines = vectors @ self.reading.vector / np.linalg.norm(vectors, axis=1)
        echoes = (np.vstack([each.tokens for each in readings]) @ self.reading.tokens.T).max(axis=0)
        return Closeness(float(cosines.max()), float(np.average(echoes, weights=self.reading.rarity)))


def meaning_of(query: str) -> Meaning | None:
    """None if no model that is here can read it."""
    return Meaning(query, embedder) if (embedder := embedder_for(query, "network", "word_vectors")) else None
