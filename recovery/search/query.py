"""Search over the items and conversations of every stored session."""

import re

from recovery.core.encoding import encodable
from recovery.core.errors import UsageError
from recovery.search.candidates import Among, look_up
from recovery.search.current.order import as_they_stand
from recovery.search.embedding import load_embedder
from recovery.search.embedding_models import models
from recovery.search.filters import Filters
from recovery.search.here import is_vague
from recovery.search.index.kept_open import is_empty, open_table
from recovery.search.index.table import Table
from recovery.search.index.vectors import space
from recovery.search.meaning import meaning_of
from recovery.search.ranking import RELEVANT, is_chance, rank, weigh, worth_showing
from recovery.search.repositories import look_at_repositories, mark_files_since
from recovery.search.results import SearchResults
from recovery.search.runs.finding import RUN_KINDS, find_runs, with_runs
from recovery.search.spelling import corrections
from recovery.search.watch_outs import search_here

_MAX_LIMIT = 10_000
_FREE_FILTERS = {"agent": "is from the agent", "branch": "is on the branch", "files": "names the file"}


def search(query: str, filters: Filters | None = None, *, limit: int = 10, literally: bool = False) -> SearchResults:
    """The best answers to a query, which is plain text. With no filters, every project is searched.

    An empty or vague query is answered from the working tree, unless it is to be taken `literally`.
    """
    query = encodable(query).strip()
    among = (filters or Filters()).among()
    if not 1 <= limit <= _MAX_LIMIT:
        raise UsageError(f"The limit is {limit}. Give one from 1 to {_MAX_LIMIT}.")
    runs = find_runs(query, among, limit)
    if query and among.get("kind", [""])[0] in RUN_KINDS:
        return SearchResults(results=[each.result for each in runs])
    if (
        is_vague(query)
        and not runs
        and not literally
        and "tags" not in among
        and among.get("kind") not in (["passage"], ["doc"])
    ):
        found = search_here(filters or Filters(), limit)
        found.notes += mark_files_since(found.results, {})
        return found
    if not query:
        raise UsageError('The query is empty. Ask something, as in `recover search "why no retries"`.')
    memories = look_at_repositories(among.get("project"))
    if is_empty():
        notes = [
            "No session is stored yet. Run `recover index`, or `recover TRANSCRIPT` for one.",
            *mark_files_since([], memories),
        ]
        return SearchResults(notes=notes)

    table, index_notes = open_table()
    found = _answer(query, table, among, limit)
    notes = found.notes + mark_files_since(found.results, memories)
    results, weak = with_runs(found.results, runs, limit), found.weak and not runs
    if (weak or not results) and "project" in among:
        anywhere = {name: values for name, values in among.items() if name != "project"}
        if find_runs(query, anywhere, 1) or ((other := _answer(query, table, anywhere, 1)).results and not other.weak):
            has = "little" if weak else "nothing"
            notes.append(
                f"This project has {has} on that, but another {'has more' if weak else 'does'}. Add --all to see it."
            )
    if not results:
        notes += _unmet_filters(table, among)
    if weak or not results:
        notes += _in_another_script(query, table, among)
    notes = list(dict.fromkeys(notes + index_notes + load_embedder()[1]))
    return SearchResults(results=results, notes=notes, weak=weak)


def _unmet_filters(table: Table, among: Among) -> list[str]:
    """A note on each filter that no query could get past, such as a misspelt name."""
    notes = [
        f"Nothing stored {has} {among[name][0]}. Check the spelling."
        for name, has in _FREE_FILTERS.items()
        if name in among and not table.count({name: among[name]}, 1)
    ]
    if "since" in among and "until" in among and among["since"][0] > among["until"][0]:
        notes.append(f"No day is both since {among['since'][0]} and until {among['until'][0]}. Swap the two.")
    return notes


def _in_another_script(query: str, table: Table, among: Among) -> list[str]:
    """A note if some rows were read by the model that does not read this query, and so can match only by words."""
    chosen = models()
    if not chosen.multilingual or chosen.multilingual == chosen.main:
        return []
    in_latin = chosen.for_text(query) == chosen.main
    other = chosen.multilingual if in_latin else chosen.main
    if not table.count({**among, "space": [space(other, is_point=each) for each in (True, False)]}, 1):
        return []
    script, language = ("other scripts", "its own language") if in_latin else ("Latin letters", "English")
    return [f"What was written in {script} was matched by words only. Ask in {language} to search it by meaning."]


def _answer(query: str, table: Table, among: Among, limit: int) -> SearchResults:
    notes, meaning = [], meaning_of(query)
    candidates = look_up(query, meaning, table, among, limit)
    found = set().union(*(each.terms for each in candidates if each.bm25))
    if meant := corrections(query, found, table, among, load_embedder()[0]):
        notes.append(f"Searched for {', '.join(f'{right} instead of {wrong}' for wrong, right in meant.items())}.")
        query = re.sub("|".join(meant), lambda typo: meant[typo.group().casefold()], query, flags=re.IGNORECASE)
        meaning = meaning_of(query)
        candidates = look_up(query, meaning, table, among, limit)
    wanted = weigh(candidates, query, meaning)
    ranked, best = worth_showing(rank(candidates, query, wanted), wanted)
    if is_chance(best, lambda most: table.count(among, most)):
        return SearchResults()
    results = as_they_stand(ranked, wanted, limit, lambda ids: table.rows_among({**among, "id": sorted(ids)}))
    return SearchResults(results=results, notes=notes, weak=best < RELEVANT)
