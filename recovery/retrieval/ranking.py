"""One score from two signals: shared words and nearness of meaning."""

from collections.abc import Iterable

from recovery.store.embedding import Vector
from recovery.store.rows import Row

MEANING_WEIGHT = 0.5
PASSAGE_WEIGHT = 0.85  # against an extracted item that fits as well
# Cosine similarities: unrelated texts score up to about the first, and a close paraphrase the second.
UNRELATED, PARAPHRASE = 0.2, 0.65
# A row with no vector is taken to be this near in meaning, for each unit of its match in words.
ASSUMED_MEANING = 0.5


def rank(matches: list[tuple[Row, float]], near: Iterable[Row], query: Vector | None) -> list[tuple[Row, float]]:
    """Rows with scores from 0 to 1, best first. `matches` carry their BM25 scores."""
    best = max((score for _, score in matches), default=1.0)
    words = {row.id: score / best for row, score in matches}
    rows = {row.id: row for row in [*near, *(row for row, _ in matches)]}
    scored = [(row, _score(row, words.get(row.id, 0.0), query)) for row in rows.values()]
    return sorted((pair for pair in scored if pair[1] > 0), key=lambda pair: (-pair[1], pair[0].id))


def _score(row: Row, words: float, query: Vector | None) -> float:
    if query is None:
        meaning = words
    elif row.vector is None:
        meaning = words * ASSUMED_MEANING
    else:
        meaning = min(max((float(row.vector @ query) - UNRELATED) / (PARAPHRASE - UNRELATED), 0.0), 1.0)
    fit = MEANING_WEIGHT * meaning + (1 - MEANING_WEIGHT) * words
    return fit * PASSAGE_WEIGHT if row.kind == "passage" else fit
