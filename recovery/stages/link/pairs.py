"""Choose which points to hold against which. The work grows with the new points, and not with the project."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from recovery.memory import events
from recovery.memory.entries import RULES
from recovery.memory.positions import Position
from recovery.memory.standing import Standing
from recovery.search.nearness import Nearness

NEAREST_EARLIER, NEAREST_LATER = 8, 5
TOO_FAR = 0.4
LINKED_KINDS = (*RULES, "open_question", "fact")
POINTS, REPOSITORY = "points", "repository"


class Comparison(NamedTuple):
    """One request's worth."""

    new: list[Position]  # these have been compared, once it is answered
    points: list[Position]  # oldest first
    pairs: list[tuple[int, int]]  # the places among them of a later one and an earlier one
    among: str = POINTS  # the field of the log that keeps it


def comparisons(memory: Standing, sessions: Collection[str] | None, most_chars: int) -> Iterator[Comparison]:
    """For the points of these `sessions`, or of all, and the logged entries, that no model has compared yet."""
    positions = [each for each in memory.every_position(repository=False) if each.kind in LINKED_KINDS and each.time]
    positions.sort(key=lambda each: (each.time, each.id))  # by when it was said, whenever it was read
    seen, asked = compared(memory, POINTS)
    new = new_among(positions, seen, sessions)
    if not new or len({each.session or each.id for each in positions}) < 2:
        return
    nearness = Nearness(positions)
    chosen = {number: unasked(_pairs_of(number, nearness), positions, asked) for number in new}
    yield from in_requests(chosen, positions, most_chars)


def new_among(positions: list[Position], seen: set[str], sessions: Collection[str] | None) -> list[int]:
    return [
        number
        for number, each in enumerate(positions)
        if each.id not in seen and (sessions is None or not each.session or each.session in sessions)
    ]


def unasked(
    pairs: Iterator[tuple[int, int]], positions: list[Position], asked: set[frozenset[str]]
) -> list[tuple[int, int]]:
    """The pairs that are not among those `asked`, which they then are."""
    own = [pair for pair in pairs if _ids(pair, positions) not in asked]
    asked |= {_ids(pair, positions) for pair in own}
    return own


def in_requests(
    chosen: Mapping[int, list[tuple[int, int]]], positions: list[Position], most_chars: int
) -> Iterator[Comparison]:
    """`chosen` has the pairs of each new position."""
    taken: list[int] = []
    pairs: list[tuple[int, int]] = []
    for number, own in chosen.items():
        if pairs and _size(pairs + own, positions) > most_chars:
            yield _comparison(taken, pairs, positions)
            taken, pairs = [], []
        taken.append(number)
        pairs += own
    yield _comparison(taken, pairs, positions)


def compared(memory: Standing, among: str) -> tuple[set[str], set[frozenset[str]]]:
    """The points that were new once, and every pair that has had its answer, be it a link or a "no"."""
    seen, asked = set(), {frozenset((link.later, link.earlier)) for link in memory.every_link()}
    for line in memory.lines(events.COMPARED):
        points = line.fields.get(among)
        for key, others in points.items() if isinstance(points, dict) else ():
            seen.add(key)
            asked |= {frozenset((key, str(other))) for other in (others if isinstance(others, list) else ())}
    return seen, asked


def _pairs_of(number: int, nearness: Nearness) -> Iterator[tuple[int, int]]:
    """A session's reading has already reconciled its own points."""
    own, scores = nearness.positions[number], nearness.to_position(number).round(3)
    room = {True: NEAREST_EARLIER, False: NEAREST_LATER}
    for other in map(int, np.argsort(-scores, kind="stable")):
        if scores[other] < TOO_FAR or not any(room.values()):
            return
        apart = other != number and not (own.session and nearness.positions[other].session == own.session)
        if apart and room[other < number]:
            room[other < number] -= 1
            yield max(number, other), min(number, other)


def _ids(pair: tuple[int, int], positions: list[Position]) -> frozenset[str]:
    return frozenset(positions[number].id for number in pair)


def _size(pairs: list[tuple[int, int]], positions: list[Position]) -> int:
    named = (positions[number] for number in {number for pair in pairs for number in pair})
    return sum(len(each.statement) + min(len(each.why), 240) + len(each.before) + 50 for each in named)


def _comparison(new: list[int], pairs: list[tuple[int, int]], positions: list[Position]) -> Comparison:
    places = {number: place for place, number in enumerate(sorted({number for pair in pairs for number in pair}))}
    return Comparison(
        [positions[number] for number in new],
        [positions[number] for number in places],
        [(places[later], places[earlier]) for later, earlier in pairs],
    )
