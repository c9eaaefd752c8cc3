"""When each hit was said, and which point a passage or an excerpt is talk of."""

from collections import defaultdict
from collections.abc import Mapping

import orjson

from recovery.memory.points import Point
from recovery.memory.positions import Position, in_utc
from recovery.memory.standing import Standing
from recovery.search.current.hits import Hit
from recovery.search.nearness import Nearness

# In `Nearness`, from which talk is about a point, and from which it only repeats it.
ABOUT, REPEATS = 0.6, 0.85
QUOTED, SAME_TURN = 0.4, 0.1  # added for a point that quotes the talk, or another part of its turn


def set_times(hits: list[Hit], memories: Mapping[str, Standing]) -> None:
    """A doc gets none: its date is not when anything in it was said."""
    times = {item["id"]: item["time"] for item in _items(hits, memories)}
    for project in {hit.row.project for hit in hits if not hit.result.session}:
        times |= {entry.id: entry.time for entry in memories[project].every_entry()}
    for hit in hits:
        if hit.result.kind != "doc":
            said = times.get(hit.result.id) or orjson.loads(hit.row.entry).get("time", "")
            hit.time = in_utc(said) or in_utc(hit.result.date)


def trace_talk(hits: list[Hit], memories: Mapping[str, Standing]) -> None:
    """Talk goes with the nearest of all its session's points, so a retired one claims none that is about another."""
    talk = [hit for hit in hits if hit.is_talk]
    if not (points := [item for item in _items(talk, memories) if item["trusted"]]):
        return
    nearness = Nearness([Position.of_point(point) for point in points])
    for hit in talk:
        if own := [number for number, point in enumerate(points) if point["session"] == hit.result.session]:
            near = nearness.to_text(hit.result.statement)
            score, best = max((float(near[number]) + _by_place(hit, points[number]), number) for number in own)
            if score >= ABOUT:
                hit.rests_on, hit.only_repeats = points[best]["id"], score >= REPEATS


def points_before_their_words(hits: list[Hit]) -> list[Hit]:
    """Talk that only repeats a point among the hits gives that point its place, and goes to the end."""
    by_id = {hit.result.id: hit for hit in hits}
    order, repeating = [], []
    for hit in hits:
        if hit.only_repeats and (point := by_id.get(hit.rests_on)):
            point.result.score = max(point.result.score, hit.result.score)
            order.append(point)
            repeating.append(hit)
        else:
            order.append(hit)
    order = list(dict.fromkeys(order))
    for hit in repeating:
        hit.result.score = min(hit.result.score, order[-1].result.score)
    return order + repeating


def _items(hits: list[Hit], memories: Mapping[str, Standing]) -> list[Point]:
    sessions = defaultdict(set)
    for hit in hits:
        sessions[hit.row.project].add(hit.result.session)
    return [item for project, own in sessions.items() for item in memories[project].every_item_of(own)]


def _by_place(hit: Hit, point: Point) -> float:
    """One turn, such as a plan, can hold many points: sharing its line is only a hint."""
    words = hit.result.evidence[0]
    spans = [
        (at, at + size) for file, line, at, size in point["spans"] if (file, line) == (words.file or "", words.line)
    ]
    if any(start < words.offset + len(words.quote) and words.offset < end for start, end in spans):
        return QUOTED
    return SAME_TURN if spans else 0.0
