"""The rows that may answer a query: the best by its words, and the nearest in meaning."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from recovery.search.embedding import Vector
from recovery.search.index.rows import Row
from recovery.search.index.table import Table
from recovery.search.index.vectors import space
from recovery.search.meaning import Closeness, Meaning
from recovery.search.terms import keywords, stems, terms

Among = Mapping[str, Sequence[str]]

_BY_WORDS, _BY_GIST, _POINTS = 60, 35, 5  # from each look-up, beyond the limit


@dataclass(slots=True)
class Candidate:
    row: Row
    bm25: float = 0.0  # relative to the query's best
    gist: float | None = None  # the cosine of its gist with the query's
    cosine: float | None = None  # of a point's stored vector with the query's
    close: Closeness | None = None  # once the model has read it
    score: float = 0.0
    stems: list[str] = field(init=False)
    terms: set[str] = field(init=False)

    def __post_init__(self) -> None:
        self.stems = stems(self.row.text)
        self.terms = terms(self.row.text, self.stems)


def look_up(query: str, meaning: Meaning | None, table: Table, among: Among, limit: int) -> list[Candidate]:
    if not meaning:
        return _by_words(query, table, among, limit + _BY_WORDS)
    of_points, of_gists = (space(meaning.embedder.model, is_point=each) for each in (True, False))

    def nearest(vector: Vector, within: str, count: int) -> list[Row]:
        return table.nearest(vector, {**among, "space": [within]}, limit + count)

    with ThreadPoolExecutor(1) as beside:
        matching = beside.submit(_by_words, query, table, among, limit + _BY_WORDS)
        near = nearest(meaning.reading.vector, of_points, _POINTS) + nearest(meaning.gist, of_gists, _BY_GIST)
        found = matching.result()
    taken = {(each.row.session, each.row.id) for each in found}
    found += [Candidate(row) for row in near if (row.session, row.id) not in taken]
    for each in found:
        row = each.row
        gist, read = (row.vector if row.space == within else None for within in (of_gists, of_points))
        each.gist = meaning.by_gist(row.text) if gist is None else float(gist @ meaning.gist)
        each.cosine = None if read is None else float(read @ meaning.reading.vector)
    return found


def _by_words(query: str, table: Table, among: Among, limit: int) -> list[Candidate]:
    matches = table.matching(keywords(query), among, limit)
    best = max((score for _, score in matches), default=0.0) or 1.0
    return [Candidate(row, score / best) for row, score in matches]
