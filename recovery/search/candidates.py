"""The rows that may answer a query: the best by its words, and the nearest in meaning."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from recovery.search.embedding import can_embed, load_embedder
from recovery.search.index.rows import Row
from recovery.search.index.table import Table
from recovery.search.terms import keywords, stems, terms

Among = Mapping[str, Sequence[str]]

_BY_WORDS, _BY_MEANING = 40, 20  # from each look-up, beyond the limit


@dataclass(slots=True)
class Candidate:
    row: Row
    bm25: float = 0.0  # relative to the query's best
    cosine: float | None = None
    score: float = 0.0
    stems: list[str] = field(init=False)
    terms: set[str] = field(init=False)

    def __post_init__(self) -> None:
        self.stems = stems(self.row.text)
        self.terms = terms(self.row.text, self.stems)


def look_up(query: str, table: Table, among: Among, limit: int) -> list[Candidate]:
    embedder, _ = load_embedder()
    with ThreadPoolExecutor(1) as beside:
        matching = beside.submit(_by_words, query, table, among, limit + _BY_WORDS)
        vector = embedder.embed(query) if embedder and can_embed(query) else None
        near = [] if vector is None else table.nearest(vector, among, limit + _BY_MEANING)
        found = matching.result()
    taken = {(each.row.session, each.row.id) for each in found}
    found += [Candidate(row) for row in near if (row.session, row.id) not in taken]
    for each in found:
        if vector is not None and each.row.vector is not None:
            each.cosine = float(each.row.vector @ vector)
    return found


def _by_words(query: str, table: Table, among: Among, limit: int) -> list[Candidate]:
    matches = table.matching(keywords(query), among, limit)
    best = max((score for _, score in matches), default=0.0) or 1.0
    return [Candidate(row, score / best) for row, score in matches]
