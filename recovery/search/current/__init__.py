"""Puts what is still true first: by the links where there are any, and else by when things were said."""

from recovery.memory.standing import Standing
from recovery.search.current.hits import Hit
from recovery.search.current.later_talk import latest_first
from recovery.search.current.links import Fetch, follow_links
from recovery.search.current.sources import points_before_their_words, set_times, trace_talk


def as_they_stand(hits: list[Hit], fetch: Fetch, limit: int) -> list[Hit]:
    """The hits in the order to show them. `fetch` gives points by their ids, if the search's filters allow them."""
    # Opening the index has just brought every project level.
    memories = {project: Standing(project, "", hurried=False) for project in {hit.row.project for hit in hits}}
    trace_talk(hits, memories)
    hits = follow_links(points_before_their_words(hits), memories.values(), fetch)
    set_times(hits, memories)
    return latest_first(hits, limit)
