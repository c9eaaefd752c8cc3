"""Shows which items no longer stand. The links come from the digest and the log."""

from collections.abc import Mapping

from recovery.core.errors import StoreError
from recovery.memory import digest, events, logbook
from recovery.search.results import SearchResult


def successors(project: str | None) -> dict[str, str]:
    """A digest that cannot be written costs the marks, not the answer."""
    try:
        projects = events.by_project() if project is None else [project]
        logged = (entry for key in projects for entry in logbook.replay(key).entries)
        return digest.successors(project) | {entry.id: entry.superseded_by for entry in logged if entry.superseded_by}
    except StoreError:
        return {}


def successors_first(ranked: list[SearchResult], links: Mapping[str, str]) -> list[SearchResult]:
    """Mark what was replaced. A successor that ranks lower moves up, to just above what it replaced."""
    by_id = {result.id: result for result in ranked}
    placed: dict[str, SearchResult] = {}
    for result in ranked:
        chain = [result.id]
        while chain[-1] in links:  # links only point forward in time
            chain.append(links[chain[-1]])
        for key in reversed(chain):
            if key in by_id and key not in placed:
                placed[key] = by_id[key].model_copy(update={"score": result.score, "superseded_by": links.get(key)})
    return list(placed.values())
