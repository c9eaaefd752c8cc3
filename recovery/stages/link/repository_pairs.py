"""Choose which of the repository's statements to hold against which points. Two statements are never a pair."""

from collections.abc import Collection, Iterator

import numpy as np

from recovery.memory.positions import Position
from recovery.memory.standing import Standing
from recovery.search.nearness import Nearness
from recovery.stages.link.pairs import LINKED_KINDS, REPOSITORY, Comparison, compared, in_requests, new_among, unasked

NEAREST = 2
TOO_FAR = 0.6  # most of a repository is about something else
MOST_PAIRS = 100  # in one run, and one more for each new point


def repository_comparisons(memory: Standing, sessions: Collection[str] | None, most_chars: int) -> Iterator[Comparison]:
    """For the statements, the entries and the points of these `sessions`, or of all, that were not yet so compared."""
    positions = [each for each in memory.positions() if each.kind in LINKED_KINDS and each.time]
    positions.sort(key=lambda each: (each.time, each.id))
    seen, asked = compared(memory, REPOSITORY)
    new = new_among(positions, seen, sessions)
    if not new or len({each.from_repository for each in positions}) < 2:
        return
    nearness, scores = Nearness(positions), dict[tuple[int, int], float]()
    chosen = {}
    for number in new:
        nearest = _nearest(number, nearness)
        chosen[number] = unasked(iter(nearest), positions, asked)
        scores |= {pair: nearest[pair] for pair in chosen[number]}
    room = MOST_PAIRS + sum(not positions[number].from_repository for number in new)
    kept = set(sorted(scores, key=lambda pair: (-scores[pair], pair))[:room])
    chosen = {number: [pair for pair in own if pair in kept] for number, own in chosen.items()}
    yield from (each._replace(among=REPOSITORY) for each in in_requests(chosen, positions, most_chars))


def _nearest(number: int, nearness: Nearness) -> dict[tuple[int, int], float]:
    scores, found = nearness.to_position(number).round(3), dict[tuple[int, int], float]()
    for other in map(int, np.argsort(-scores, kind="stable")):
        if scores[other] < TOO_FAR or len(found) == NEAREST:
            break
        later, earlier = max(number, other), min(number, other)
        if _may_bear_on(nearness.positions[later], nearness.positions[earlier]):
            found[later, earlier] = float(scores[other])
    return found


def _may_bear_on(later: Position, earlier: Position) -> bool:
    """A commit tells how things were, and any later point may change that. A written rule yields only to the user."""
    if later.from_repository == earlier.from_repository or later.kind == "open_question":
        return False
    return later.from_repository or earlier.source == "commit" or later.is_users
