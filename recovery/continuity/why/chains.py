"""From any point to what stands in its place, with the steps that led there."""

from collections.abc import Iterable
from pathlib import Path

from recovery.continuity.why.results import Answer
from recovery.memory.points import Point
from recovery.memory.positions import Position
from recovery.memory.repository import last_root
from recovery.memory.standing import Standing
from recovery.search.index.log_rows import as_items
from recovery.search.index.repository_rows import as_item
from recovery.search.results import SearchResult


class Chains:
    def __init__(self, memory: Standing) -> None:
        self._memory = memory
        self.positions = {position.id: position for position in memory.every_position()}
        self._points = {point["id"]: point for point in memory.every_point(settled=True)}
        self._entries = {entry.id: entry for entry in memory.every_entry()}
        self._gives_way, self._disputes = memory.giving_way(), memory.disputes()

    def current(self, key: str) -> str:
        while key in self._gives_way and self._gives_way[key][0] in self.positions:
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
        if key in self._points:
            return point_result(self._points[key], score).model_copy(update=marks)
        if key in self._entries:
            return SearchResult.model_validate(as_items([self._entries[key]])[0] | marks)
        stated = next(each for each in self._memory.every_stated() if each.id == key)
        return SearchResult.model_validate(as_item(stated, Path(last_root(self._memory.project))) | marks)

    def _answer(self, key: str, score: float) -> Answer:
        retired = {
            old
            for old, (_, relation) in self._gives_way.items()
            if relation != "repeats" and old in self.positions and self.current(old) == key
        }
        retired -= {
            link.later
            for link in (self._memory.every_link() if retired else ())
            if link.relation == "repeats" and link.review != "dismissed" and link.earlier in retired
        }
        against = (link.later for link in self._disputes if self.current(link.earlier) == key)
        return Answer(
            current=self.result(key, score),
            history=[self.result(old) for old in sorted(retired, key=lambda old: (self.positions[old].time, old))],
            disputes=[self.result(later) for later in dict.fromkeys(against) if later in self.positions],
        )


def point_result(point: Point, score: float) -> SearchResult:
    return SearchResult.model_validate({**point, "score": score})
