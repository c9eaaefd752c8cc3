"""What stands, narrowed by words, kind, author, file and date."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from recovery.memory.outlines import Outline
from recovery.memory.standing import Standing
from recovery.operations.browse.paging import cards_of, page_of
from recovery.views.cards import Card

FILES_LISTED = 12
NEAR_LISTED = 8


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
    states = {it.id: "retired" if it.id in gives_way else "" for it in matching}
    tests: dict[str, Callable[[Outline], bool]] = {
        "kind": lambda it: it.kind == kind,
        "by": lambda it: it.by == by,
        "file": lambda it: any(f"{each}/".startswith(f"{file.rstrip('/')}/") for each in it.files),
        "date": lambda it: it.time.startswith(date),
        "show": lambda it: states[it.id] == show,
    }
    picked = {"kind": kind, "by": by, "file": file, "date": date, "show": True}

    def fitting(besides: str = "") -> Iterable[Outline]:
        found: Iterable[Outline] = matching
        for name in (name for name in tests if picked[name] and name != besides):
            found = filter(tests[name], found)
        return found

    shown, paging = page_of(sorted(fitting(), key=lambda it: (it.time, it.id), reverse=True), page)
    choices = {
        "kind": Counter(it.kind for it in fitting("kind")).most_common(),
        "by": Counter(it.by for it in fitting("by")).most_common(),
        "file": Counter(each for it in fitting("file") for each in dict.fromkeys(it.files)).most_common(FILES_LISTED),
        "date": sorted(Counter(it.time[:7] for it in fitting("date") if it.time).items(), reverse=True),
        "show": sorted(Counter(states[it.id] for it in fitting("show")).items()),
    }
    return {"cards": cards_of(memory, [(it.session, it.id) for it in shown]), "choices": choices, **paging}


def near(memory: Standing, folder: Path, query: str) -> Card:
    """What `recover search` finds: points that fit by meaning, and places in the conversations."""
    from recovery.search.filters import Filters
    from recovery.search.query import search

    found = search(query, Filters(project=folder), limit=NEAR_LISTED, literally=True)
    known = {card["id"]: card for card in cards_of(memory, [(it.session, it.id) for it in found.results])}
    passages = {
        it.id: {"id": it.id, "grade": "passage", "date": it.date, "said": [{"speaker": it.by, "text": it.statement}]}
        for it in found.results
        if it.kind == "passage"
    }
    known |= passages
    return {"cards": [known[it.id] for it in found.results if it.id in known], "notes": found.notes}
