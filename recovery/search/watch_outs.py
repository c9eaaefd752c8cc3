"""The answer to "what should I watch out for here?", in the shape of a search. It needs no index and no model."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from recovery.memory import logbook
from recovery.memory.points import Point
from recovery.memory.projects.identity import project_key
from recovery.memory.standing import Standing, standing
from recovery.search.as_items import as_items
from recovery.search.filters import Filters
from recovery.search.here import Here, locate, touching
from recovery.search.results import SearchResult, SearchResults
from recovery.search.wording import agent_key


def search_here(filters: Filters, limit: int = 10) -> SearchResults:
    """What touches `filters.file`; with none, what touches the working tree of the project, or of the current folder."""
    folder, files = Path(filters.project or Path.cwd()), [str(filters.file)] if filters.file else []
    memory, here = standing(project_key(folder)), locate(folder, files)
    among = filters.among()
    wanted, logged = _test(among, memory), _logged(memory, here, among)
    found = touching(memory, here, wanted, limit, excerpts=True)
    notes = [f"Here is {here.describe()}."]
    if not found and not logged and not memory.session_count():
        notes = ["No session of this project is stored yet. Run `recover index` first."]
    elif not found and not (files and (here.files or here.folders)):
        found = _latest(memory, wanted, limit)
        if found and not logged and here.describe() != Here().describe():
            notes = [f"Nothing touches {here.describe()}. These are the project's latest."]
    results = [SearchResult.model_validate({**item, "score": round(score, 4)}) for item, score in found]
    return SearchResults(results=(logged + results)[:limit], notes=notes)


def _logged(memory: Standing, here: Here, among: Mapping[str, Sequence[str]]) -> list[SearchResult]:
    """The standing entries about these files, newest first. With a kind and no file, all of that kind."""
    if "agent" in among or "branch" in among:
        return []
    everywhere = "kind" in among and "files" not in among
    folders = tuple(f"{folder}/" for folder in here.folders)
    entries = [
        entry
        for entry in memory.entries()
        if entry.kind in among.get("kind", logbook.KINDS)
        and _in_period(entry.time[:10], among)
        and (everywhere or any(file in here.files or f"{file}/".startswith(folders) for file in entry.files))
    ]
    return [SearchResult.model_validate(item | {"score": 1.0}) for item in as_items(entries)]


def _in_period(day: str, among: Mapping[str, Sequence[str]]) -> bool:
    return among.get("since", [""])[0] <= day <= among.get("until", ["9999"])[0]


def _test(among: Mapping[str, Sequence[str]], memory: Standing) -> Callable[[Point], bool]:
    agents = {each["id"]: agent_key(each["agent"]) for each in memory.sessions()} if "agent" in among else {}

    def wanted(item: Point) -> bool:
        values = {"kind": item["kind"], "branch": item["branch"], "agent": agents.get(item["session"])}
        dated = _in_period(item["date"], among)
        return dated and all(value in among[name] for name, value in values.items() if name in among)

    return wanted


def _latest(memory: Standing, wanted: Callable[[Point], bool], limit: int) -> list[tuple[Point, float]]:
    found = list(filter(wanted, [*memory.points(), *memory.excerpts()]))
    found.sort(key=lambda item: (not item["trusted"], item["kind"] == "decision"))
    return [(item, 0.0) for item in found[:limit]]
