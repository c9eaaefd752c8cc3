"""What stands, narrowed by words, kind, author, file and date."""

import datetime
from calendar import monthrange
from collections import Counter
from collections.abc import Callable, Container, Iterable
from pathlib import Path

from recovery.memory.outlines import Outline
from recovery.memory.standing import Standing
from recovery.operations.browse.paging import cards_of, page_of
from recovery.views.cards import Card

FILES_LISTED = 12
NEAR_LISTED, NEAR_SIFTED = 8, 60


def listing(
    memory: Standing,
    *,
    q: str = "",
    kind: str = "",
    by: str = "",
    file: str = "",
    date: str = "",
    show: str = "",
    page: int = 1,
) -> Card:
    """A page of what fits, latest first. `date` is the start of a day, and `show` is "retired" for what no longer stands.

    Each choice is counted as if it were picked, with the other filters as they are.
    """
    gives_way = memory.giving_way()
    matching = [it for it in memory.outlines(q.split()) if gives_way.get(it.id, ("", ""))[1] != "repeats"]
    tests = _tests(gives_way, kind=kind, by=by, file=file, date=date, show=show)

    def fitting(besides: str = "") -> Iterable[Outline]:
        found: Iterable[Outline] = matching
        for name in tests.keys() - {besides}:
            found = filter(tests[name], found)
        return found

    shown, paging = page_of(sorted(fitting(), key=lambda it: (it.time, it.id), reverse=True), page)
    choices = {
        "kind": Counter(it.kind for it in fitting("kind")).most_common(),
        "by": Counter(it.by for it in fitting("by")).most_common(),
        "file": Counter(each for it in fitting("file") for each in dict.fromkeys(it.files)).most_common(FILES_LISTED),
        "date": sorted(Counter(it.time[:7] for it in fitting("date") if it.time).items(), reverse=True),
        "show": sorted(Counter(_state(it, gives_way) for it in fitting("show")).items()),
    }
    return {"cards": cards_of(memory, [(it.session, it.id) for it in shown]), "choices": choices, **paging}


def _tests(
    retired: Container[str], *, kind: str, by: str, file: str, date: str, show: str
) -> dict[str, Callable[[Outline], bool]]:
    """The filters that are in force, by name."""
    tests: dict[str, Callable[[Outline], bool]] = {
        "kind": lambda it: it.kind == kind,
        "by": lambda it: it.by == by,
        "file": lambda it: any(f"{each}/".startswith(f"{file.rstrip('/')}/") for each in it.files),
        "date": lambda it: it.time.startswith(date),
        "show": lambda it: _state(it, retired) == show,
    }
    picked = {"kind": kind, "by": by, "file": file, "date": date, "show": True}
    return {name: test for name, test in tests.items() if picked[name]}


def _state(outline: Outline, retired: Container[str]) -> str:
    return "retired" if outline.id in retired else ""


def near(
    memory: Standing,
    folder: Path,
    *,
    q: str = "",
    kind: str = "",
    by: str = "",
    file: str = "",
    date: str = "",
    show: str = "",
) -> Card:
    """What `recover search` finds, within the filters of `listing`: points by meaning, and places in the conversations."""
    from recovery.search.filters import KINDS, Filters
    from recovery.search.query import search

    since, until = _days_of(date)
    filters = Filters(project=folder, kind=kind if kind in KINDS else None, file=file, since=since, until=until)
    # Search cannot narrow by author or state, so it is asked for more.
    found = search(q, filters, limit=NEAR_SIFTED if by or show else NEAR_LISTED, literally=True)
    retired = {it.id for it in found.results if it.superseded_by}
    tests = _tests(retired, kind=kind, by=by, file=file, date=date, show=show).values()
    results = [
        it
        for it in found.results
        if all(test(Outline(it.id, it.session, it.kind, it.by, it.date, it.files)) for test in tests)
    ][:NEAR_LISTED]
    known = {card["id"]: card for card in cards_of(memory, [(it.session, it.id) for it in results])}
    passages = {
        it.id: {"id": it.id, "grade": "passage", "date": it.date, "said": [{"speaker": it.by, "text": it.statement}]}
        for it in results
        if it.kind == "passage"
    }
    known |= passages
    return {"cards": [known[it.id] for it in results if it.id in known], "notes": found.notes}


def _days_of(date: str) -> tuple[str | None, str | None]:
    """The first and the last day of a month, or of a day. Anything else is left unbounded."""
    try:
        first = datetime.date.fromisoformat(f"{date}-01"[:10])
    except ValueError:
        return None, None
    last = first if len(date) >= 10 else first.replace(day=monthrange(first.year, first.month)[1])
    return str(first), str(last)
