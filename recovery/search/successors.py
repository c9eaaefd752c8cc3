"""Marks the results that no longer stand, and puts what replaced them first."""

from collections.abc import Mapping

from recovery.search.results import SearchResult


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
