"""Which point of its own session a passage or an excerpt is talk of."""

from collections.abc import Mapping
from typing import NamedTuple

from recovery.memory.points import Point
from recovery.memory.positions import Position
from recovery.memory.standing import Standing
from recovery.search.nearness import Nearness
from recovery.search.results import SearchResult

# In `Nearness`, from which talk is about a point, and from which it only repeats it.
ABOUT, REPEATS = 0.6, 0.85
QUOTED, SAME_TURN = 0.4, 0.1  # added for a point that quotes the talk, or another part of its turn


class Basis(NamedTuple):
    """The point that a result rests on. Anything but talk rests on itself."""

    id: str
    superseded_by: str | None = None
    is_repeated: bool = False  # the talk adds nothing to it


class Talk:
    """What one search knows of its sessions' items. `memories` has the memory of each session's project."""

    def __init__(self, memories: Mapping[str, Standing]) -> None:
        self._memories = memories
        self._items: dict[str, dict[str, Point]] = {}
        self._nearness: dict[str, Nearness] = {}
        self._bases: dict[str, Basis] = {}

    def successor(self, result: SearchResult) -> str | None:
        """What replaced the point that it rests on."""
        if any(item["superseded_by"] for item in self._items_of(result.session).values()):
            return self.basis(result).superseded_by
        return None

    def basis(self, result: SearchResult) -> Basis:
        if result.id not in self._bases:
            item = self._items_of(result.session).get(result.id)
            own = Basis(result.id, item["superseded_by"] if item else None)
            self._bases[result.id] = own if result.trusted else self._nearest(result) or own
        return self._bases[result.id]

    def _nearest(self, talk: SearchResult) -> Basis | None:
        """Of all its session's points, so that a retired one claims no talk that is about another."""
        if not (points := [item for item in self._items_of(talk.session).values() if item["trusted"]]):
            return None
        if talk.session not in self._nearness:
            self._nearness[talk.session] = Nearness(list(map(Position.of_point, points)))
        near = self._nearness[talk.session].to_text(talk.statement)
        score, best = max((float(near[at]) + _by_place(talk, point), at) for at, point in enumerate(points))
        return Basis(points[best]["id"], points[best]["superseded_by"], score >= REPEATS) if score >= ABOUT else None

    def _items_of(self, session: str) -> dict[str, Point]:
        if session not in self._items:
            items = self._memories[session].every_item_of(session) if session in self._memories else []
            self._items[session] = {item["id"]: item for item in items}
        return self._items[session]


def _by_place(talk: SearchResult, point: Point) -> float:
    """One turn, such as a plan, can hold many points: sharing its line is only a hint."""
    words = talk.evidence[0]
    place = words.file or "", words.line
    spans = [(at, at + size) for file, line, at, size in point["spans"] if (file, line) == place]
    if any(start < words.offset + len(words.quote) and words.offset < end for start, end in spans):
        return QUOTED
    return SAME_TURN if spans else 0.0
