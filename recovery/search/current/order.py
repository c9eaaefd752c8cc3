"""From ranked rows to the results in the order to show them."""

from collections.abc import Callable, Set

import orjson

from recovery.memory import database
from recovery.memory.positions import in_utc
from recovery.memory.standing import Standing
from recovery.search.answers import answers, result_of
from recovery.search.candidates import Candidate
from recovery.search.current.hits import Hit
from recovery.search.current.later_talk import latest_first
from recovery.search.current.links import follow_links
from recovery.search.current.talk import Talk
from recovery.search.index.rows import Row
from recovery.search.results import SearchResult
from recovery.search.terms import Wanted

_IN_RESERVE = 10  # results beyond the limit, which may move up


@database.kept_open()
def as_they_stand(
    ranked: list[Candidate], wanted: Wanted, limit: int, rows_of: Callable[[Set[str]], list[Row]]
) -> list[SearchResult]:
    """`rows_of` gives the rows with these ids, if the search's filters allow them."""
    # Opening the index has just brought every project level.
    memories = {each.row.project: Standing(each.row.project, "", hurried=False) for each in ranked}
    talk = Talk({each.row.session: memories[each.row.project] for each in ranked})
    # A doc's result has the doc's id, and comes from its best row.
    rows = {each.row.session if each.row.kind == "doc" else each.row.id: each.row for each in reversed(ranked)}

    def hit_of(result: SearchResult, row: Row) -> Hit:
        return Hit(result, row, talk.basis(result), _time(result, row, memories[row.project]))

    def fetch(ids: Set[str]) -> list[Hit]:
        return [hit_of(result_of(row, 0, wanted), row) for row in rows_of(ids)] if ids else []

    hits = [hit_of(result, rows[result.id]) for result in answers(ranked, wanted, limit + _IN_RESERVE, talk.successor)]
    hits = follow_links(_points_before_their_words(hits), {memories[hit.row.project] for hit in hits}, fetch)
    return [hit.result for hit in latest_first(hits, limit)]


def _time(result: SearchResult, row: Row, memory: Standing) -> str:
    """A doc has none: its date is not when anything in it was said."""
    if result.kind == "doc":
        return ""
    said = (
        orjson.loads(row.entry).get("time", "")
        if result.kind == "passage"
        else memory.time_of(result.id, result.session)
    )
    return in_utc(said) or in_utc(result.date)


def _points_before_their_words(hits: list[Hit]) -> list[Hit]:
    """Talk that only repeats a point among the hits gives that point its place, and goes to the end."""
    by_id = {hit.result.id: hit for hit in hits}
    order, repeating = [], []
    for hit in hits:
        if hit.basis.is_repeated and (point := by_id.get(hit.basis.id)):
            point.result.score = max(point.result.score, hit.result.score)
            order.append(point)
            repeating.append(hit)
        else:
            order.append(hit)
    order = list(dict.fromkeys(order))
    for hit in repeating:
        hit.result.score = min(hit.result.score, order[-1].result.score)
    return order + repeating
