"""What follows from a project's links: which points give way to which, and which rules are in dispute."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from recovery.memory.link_log import Link, is_dispute
from recovery.memory.positions import Position


class Outcomes(NamedTuple):
    gives_way: dict[
        str, tuple[str, str]
    ]  # for a point that is left out, the one that stands for it, and their relation
    disputes: dict[str, str]  # for a rule of the user's, what was said against it


def outcomes(links: Sequence[Link], positions: Mapping[str, Position], retired: Mapping[str, str]) -> Outcomes:
    """`retired` holds what the log's own entries replace. What retires a point also retires its earlier repeats."""
    links = [link for link in links if link.review != "dismissed"]
    groups = _repeats(links)
    gives_way = {old: (new, "replaces") for old, new in retired.items()}
    disputes = {}
    for link in sorted(
        (link for link in links if link.relation != "repeats"), key=lambda link: positions[link.later].time
    ):
        later = positions[link.later]
        if link.later in groups.get(link.earlier, ()) and not link.is_users:
            continue  # the links contradict each other
        repeats = (positions[key] for key in groups.get(link.earlier, ()))
        for old in (positions[link.earlier], *(each for each in repeats if each.time < later.time)):
            if is_dispute(link, later, old):
                disputes[old.id] = later.id
            elif not _leads_to(later.id, old.id, gives_way):
                gives_way.setdefault(old.id, (later.id, link.relation))
    disputes = {
        rule: against for rule, against in disputes.items() if rule not in gives_way and against not in gives_way
    }
    for group in set(groups.values()):
        standing = [positions[key] for key in group if key not in gives_way]
        if shown := max(standing, key=_claim_to_be_shown, default=None):
            gives_way |= {each.id: (shown.id, "repeats") for each in standing if each is not shown and each.session}
    return Outcomes(gives_way, {rule: against for rule, against in disputes.items() if rule not in gives_way})


def disputing_too(dispute: Link, links: Sequence[Link], positions: Mapping[str, Position]) -> list[Link]:
    """The other links that await the user's word on the same rule, be they links to it or to a repeat of it."""
    links = [link for link in links if link.review != "dismissed"]
    rule, same = positions[dispute.earlier], _repeats(links).get(dispute.earlier, {dispute.earlier})
    return [
        link
        for link in links
        if link.id != dispute.id and link.earlier in same and is_dispute(link, positions[link.later], rule)
    ]


def _repeats(links: Sequence[Link]) -> dict[str, frozenset[str]]:
    groups: dict[str, frozenset[str]] = {}
    for link in links:
        if link.relation == "repeats":
            group = frozenset().union(*(groups.get(key, {key}) for key in (link.later, link.earlier)))
            groups |= dict.fromkeys(group, group)
    return groups


def _claim_to_be_shown(position: Position) -> tuple[object, ...]:
    whose = not position.from_repository, not position.session, position.is_users
    return *whose, not position.settled, bool(position.why), position.time, position.id


def _leads_to(start: str, end: str, gives_way: Mapping[str, tuple[str, str]]) -> bool:
    """Links made by hand can form a ring, in which nothing would stand."""
    while start != end and start in gives_way:
        start = gives_way[start][0]
    return start == end
