"""The rows that may answer a query: the best by its words, and the nearest in meaning."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from recovery.retrieval.terms import keywords, terms
from recovery.store.embedding import can_embed, load_embedder
from recovery.store.rows import Row
from recovery.store.table import Table

Among = Mapping[str, Sequence[str]]

_BY_WORDS, _BY_MEANING = 40, 20  # from each look-up, beyond the limit


@dataclass(slots=True)
class Candidate:
    row: Row
    terms: set[str]
    bm25: float = 0.0  # relative to the query's best
    cosine: float | None = None
    score: float = 0.0


def look_up(query: str, table: Table, among: Among, limit: int) -> list[Candidate]:
    embedder, _ = load_embedder()
    with ThreadPoolExecutor(1) as beside:
        matching = beside.submit(table.matching, keywords(query), among, limit + _BY_WORDS)
        vector = embedder.embed(query) if embedder and can_embed(query) else None
        near = [] if vector is None else table.nearest(vector, among, limit + _BY_MEANING)
        matches = matching.result()
    best = max((score for _, score in matches), default=0.0) or 1.0
    found = {(row.session, row.id): (row, score / best) for row, score in [*((row, 0.0) for row in near), *matches]}
    return [
        Candidate(
            row, terms(row.text), bm25, None if vector is None or row.vector is None else float(row.vector @ vector)
        )
        for row, bm25 in found.values()
    ]
