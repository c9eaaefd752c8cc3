"""A digest on disk: JSON Lines, whose first line says where each section starts, so a reader parses only its part."""

import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, BinaryIO, TypedDict

HOT_SESSIONS = 50
HOT_ITEMS = 200
_BUCKETS = 256
_FURTHER_PLACES = 0.25  # what an item's other places count for, beside its best


class SessionFacts(TypedDict):
    id: str
    native_id: str
    agent: str
    transcript: str
    title: str
    goal: str
    branch: str
    started: str
    ended: str
    ending: str
    ending_detail: str
    verdict: str
    at_risk: int
    todos: list[dict[str, Any]]  # those still open: text, status, line
    done: list[str]  # finished todos and commits made
    last_request: str
    files_touched: list[str]


class Point(TypedDict):
    """The fields of an `Item`, with its first quote only, and where it stands in the project."""

    id: str
    kind: str
    by: str
    statement: str
    why: str
    why_is_guess: bool
    context: str
    rejected: list[dict[str, str]]
    tradeoff: str
    files: list[str]
    deferred: bool
    trusted: bool
    review: str | None
    score: float
    date: str
    evidence: list[dict[str, Any]]
    workspace: dict[str, Any]  # status, where, conflict
    session: str
    transcript: str
    branch: str
    time: str  # when it was said
    near: dict[str, float]  # the files edited around it, each with a closeness from 0 to 1
    superseded_by: str | None


class Hot(TypedDict):
    session_count: int
    item_count: int
    sessions: list[SessionFacts]  # the latest
    items: list[Point]  # the latest that are trusted and still stand


def encode(sessions: list[SessionFacts], items: list[Point], places: Mapping[str, Mapping[str, float]]) -> bytes:
    """Both lists come newest first. `places` maps a place to its items' ids and weights."""
    body = bytearray()

    def add(value: object) -> int:
        start = len(body)
        body.extend(json.dumps(value, separators=(",", ":")).encode() + b"\n")
        return start

    offsets = {item["id"]: add(item) for item in items}
    standing = [item for item in items if item["trusted"] and not item["superseded_by"]]
    sections: dict[str, Any] = {
        "hot": Hot(
            session_count=len(sessions),
            item_count=len(items),
            sessions=sessions[:HOT_SESSIONS],
            items=standing[:HOT_ITEMS],
        ),
        "sessions": sessions,
        "all": list(offsets.values()),
        "trusted": [offsets[item["id"]] for item in items if item["trusted"]],
        "successors": {item["id"]: item["superseded_by"] for item in items if item["superseded_by"]},
    }
    for place, weights in places.items():
        found = [(offsets[key], round(weight, 3)) for key, weight in weights.items()]
        sections.setdefault(_bucket(place), {})[place] = found
    starts = {name: add(section) for name, section in sections.items()}
    return json.dumps(starts).encode() + b"\n" + body


class DigestFile:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._starts = json.loads(file.readline())
        self._body = file.tell()

    def section(self, name: str) -> Any:
        return self._line(self._starts[name])

    def items(self, *, trusted_only: bool = False) -> list[Point]:
        return [self._line(offset) for offset in self.section("trusted" if trusted_only else "all")]

    def items_at(
        self, places: Mapping[str, float], wanted: Callable[[Point], bool], limit: int
    ) -> list[tuple[Point, float]]:
        buckets = {name: self.section(name) for name in set(map(_bucket, places)) if name in self._starts}
        ties = defaultdict(list)
        for place, share in places.items():
            for offset, weight in buckets.get(_bucket(place), {}).get(place, []):
                ties[offset].append(share * weight)
        weights = {offset: _combined(each) for offset, each in ties.items()}
        found: list[tuple[Point, float]] = []
        for offset in sorted(weights, key=lambda offset: (-weights[offset], offset)):
            if len(found) >= limit:
                break
            if wanted(item := self._line(offset)):
                found.append((item, weights[offset]))
        return found

    def _line(self, offset: int) -> Any:
        self._file.seek(self._body + offset)
        return json.loads(self._file.readline())


def _combined(ties: list[float]) -> float:
    best = max(ties)
    return min(best + _FURTHER_PLACES * min(sum(ties) - best, best), 1.0)


def _bucket(place: str) -> str:
    return f"places-{zlib.crc32(place.encode(errors='replace')) % _BUCKETS}"
