"""From any point to what stands in its place, with the steps that led there."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from recovery.continuity.why.results import Answer
from recovery.memory.points import Point
from recovery.memory.positions import Position
from recovery.memory.repository import last_root
from recovery.memory.standing import Standing
from recovery.search.as_items import as_item, as_items
from recovery.search.results import SearchResult


class Chains:
    def __init__(self, memory: Standing) -> None:
        self._memory = memory
        self.stated = {each.id: each for each in memory.every_stated()}
        self.position = cache(self._position)
        self._gives_way, self._disputes = memory.giving_way(), memory.disputes()

    def has_given_way(self, key: str) -> bool:
        return key in self._gives_way

    def current(self, key: str) -> str:
        while key in self._gives_way and self.position(self._gives_way[key][0]):
            key = self._gives_way[key][0]
        return key

    def in_force(self, key: str) -> str:
        """The same, but a remark against the user's rule leads to the rule, which stands until that is settled."""
        key = self.current(key)
        return next((self.current(link.earlier) for link in self._disputes if self.current(link.later) == key), key)

    def answers(self, scored: Iterable[tuple[Position, float]], limit: int) -> list[Answer]:
        """One for each chain that these positions are in, in their order."""
        best: dict[str, float] = {}
        for position, score in scored:
            best.setdefault(self.in_force(position.id), score)
        return [self._answer(key, score) for key, score in list(best.items())[:limit]]

    def result(self, key: str, score: float = 0.0) -> SearchResult:
        successor, relation = self._gives_way.get(key, (None, ""))
        marks = {"score": score, "superseded_by": None if relation == "repeats" else successor}
        for point in self._memory.points_named([key]):
            return point_result(point, score).model_copy(update=marks)
        if entries := self._memory.entries_named([key]):
            return SearchResult.model_validate(as_items(entries)[0] | marks)
        return SearchResult.model_validate(as_item(self.stated[key], Path(last_root(self._memory.project))) | marks)

    def _position(self, key: str) -> Position | None:
        """Of `every_position`."""
        if key in self.stated:
            return Position.of_stated(self.stated[key])
        return self._memory.positions_named({key}, repository=False).get(key)

    def _answer(self, key: str, score: float) -> Answer:
        earlier = defaultdict(list)
        for old, (new, _) in self._gives_way.items():
            earlier[new].append(old)
        leading = [key]
        for each in leading:
            leading += earlier.pop(each, ()) if self.position(each) else ()
        times = {old: position.time for old in leading[1:] if (position := self.position(old))}
        retired = {old for old in times if self._gives_way[old][1] != "repeats"}
        retired -= {
            link.later
            for link in (self._memory.every_link() if retired else ())
            if link.relation == "repeats" and link.review != "dismissed" and link.earlier in retired
        }
        against = (link.later for link in self._disputes if self.current(link.earlier) == key)
        return Answer(
            current=self.result(key, score),
            history=[self.result(old) for old in sorted(retired, key=lambda old: (times[old], old))],
            disputes=[self.result(later) for later in dict.fromkeys(against) if self.position(later)],
        )


def point_result(point: Point, score: float) -> SearchResult:
    return SearchResult.model_validate({**point, "score": score})
