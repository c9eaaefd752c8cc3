"""Follows the links: what was retired is marked and comes after what stands in its place, and repeats are shown once."""

from collections import Counter
from collections.abc import Callable, Iterable, Set

from recovery.memory.standing import Standing
from recovery.search.current.hits import Hit

Fetch = Callable[[Set[str]], list[Hit]]


class _Links:
    def __init__(self, memories: Iterable[Standing]) -> None:
        self._gives_way: dict[str, tuple[str, str]] = {}
        self.disputes: dict[str, str] = {}
        for memory in memories:
            self._gives_way |= memory.giving_way()
            self.disputes |= {link.earlier: link.later for link in memory.disputes()}
        self.repeats = Counter(new for new, relation in self._gives_way.values() if relation == "repeats")

    def shown_for(self, key: str) -> str:
        """The one that is shown of those that repeat each other."""
        new, relation = self._gives_way.get(key, (key, "repeats"))
        return new if relation == "repeats" else key

    def successor(self, key: str) -> str | None:
        new, relation = self._gives_way.get(key, (key, "repeats"))
        return None if relation == "repeats" else self.shown_for(new)

    def successors(self, key: str) -> list[str]:
        """The last is the one that stands."""
        chain: list[str] = []
        while (new := self.successor(chain[-1] if chain else key)) and new not in chain:
            chain.append(new)
        return chain


def follow_links(hits: list[Hit], memories: Iterable[Standing], fetch: Fetch) -> list[Hit]:
    links = _Links(memories)
    chains = {hit: links.successors(hit.basis.id) for hit in hits}
    by_id = {hit.result.id: hit for hit in hits}
    needed = {chain[-1] for chain in chains.values() if chain} | set(map(links.shown_for, by_id))
    by_id |= {hit.result.id: hit for hit in fetch(needed - by_id.keys())}

    placed: dict[str, Hit] = {}
    for hit, chain in chains.items():
        hit.result.superseded_by = chain[0] if chain else None
        own = links.shown_for(hit.result.id)
        for key in (*reversed(chain), own):
            # A filter may leave out the one that is shown for its repeats.
            if key not in placed and (shown := by_id.get(key, hit if key == own else None)):
                shown.result.score = hit.result.score
                shown.result.repeats, shown.result.disputed_by = links.repeats[key], links.disputes.get(key)
                placed[key] = shown
    return list(placed.values())
