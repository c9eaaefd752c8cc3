"""Replays the log's links, and attaches each to the points that stand for its two sides today."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from recovery.memory import events
from recovery.memory.positions import Position
from recovery.store import log

RELATIONS = ("replaces", "answers", "done", "repeats")
_MIN_OVERLAP = 0.5  # of the shorter quote


class Link(NamedTuple):
    """A later point `replaces`, `answers` or `repeats` an earlier one, or shows it `done`."""

    id: str
    relation: str
    later: str
    earlier: str
    by: str  # "user", or the model that made it
    why: str
    time: str
    later_quote: str
    earlier_quote: str
    review: str | None = None  # confirmed or dismissed
    disputed: bool = False  # it would retire the user's rule, and the user has not said so: the rule stays

    @property
    def is_users(self) -> bool:
        return self.by == "user" or self.review == "confirmed"


def replay_links(lines: Sequence[log.Entry], positions: Iterable[Position]) -> list[Link]:
    """The links of which both sides are among the `positions`, the dismissed too. Of two for one pair, the later counts."""
    by_id, by_session = {}, defaultdict(list)
    for position in positions:
        by_id[position.id] = position
        by_session[position.session].append(position)

    def attached(side: Any) -> Position | None:
        try:
            return by_id.get(side["id"]) or _by_overlap(side["spans"], by_session[side["session"]])
        except (TypeError, KeyError, ValueError, IndexError):  # lines come from other machines and from editors too
            return None

    reviews = reviews_in(lines)
    links: dict[tuple[str, str], Link] = {}
    for line in (line for line in lines if line.type == events.LINK and events.text(line, "relation") in RELATIONS):
        later, earlier = attached(line.fields.get("later")), attached(line.fields.get("earlier"))
        if not later or not earlier or later is earlier:
            continue
        relation, by, why = (events.text(line, name) for name in ("relation", "by", "why"))
        after, before = (str(line.fields[side].get("quote")) for side in ("later", "earlier"))
        link = Link(line.id, relation, later.id, earlier.id, by, why, line.time, after, before, reviews.get(line.id))
        known = links.get((later.id, earlier.id))
        if (
            link.by == "user" or not known or not (known.review or known.by == "user")
        ):  # a model never overrules the user
            links[later.id, earlier.id] = link._replace(disputed=is_dispute(link, later, earlier))
    return list(links.values())


def reviews_in(lines: Sequence[log.Entry]) -> dict[str, str]:
    return {events.text(line, "target"): events.text(line, "review") for line in lines if line.type == events.AMENDMENT}


def is_dispute(link: Link, later: Position, earlier: Position) -> bool:
    return link.relation == "replaces" and earlier.is_users_rule and not (later.is_users or link.is_users)


def _by_overlap(spans: list[list[Any]], candidates: list[Position]) -> Position | None:
    """The point whose quotes cover most of these, if it has the first of them, or they its first."""

    def shared(position: Position) -> float:
        shares = {
            (mine, theirs): share
            for mine, one in enumerate(spans)
            for theirs, other in enumerate(position.spans)
            if (share := _overlap(one, other)) >= _MIN_OVERLAP
        }
        return sum(shares.values()) if any(0 in pair for pair in shares) else 0

    best = max(candidates, key=shared, default=None)
    return best if best and shared(best) else None


def _overlap(one: Sequence[Any], other: Sequence[Any]) -> float:
    if tuple(one[:2]) != tuple(other[:2]):
        return 0
    common = min(one[2] + one[3], other[2] + other[3]) - max(one[2], other[2])
    return float(common / max(min(one[3], other[3]), 1))
