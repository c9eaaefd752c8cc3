"""Choose, from what stands, the few points that a starting session should have. Hooks import this."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from recovery.continuity.boot.checkout import Checkout
from recovery.memory.places import MAIN_BRANCHES
from recovery.memory.points import DEAD_END, DECISION, OPEN, USERS_RULE, Point, SessionFacts, role_of
from recovery.memory.standing import Standing
from recovery.search.here import MAX_FILES, Here, touching
from recovery.workspace.stated.paths import USUAL_FOLDERS, may_be_shared
from recovery.workspace.stated.statement import Stated

HERE = "here"
MOST = {USERS_RULE: 15, HERE: 6, OPEN: 5, DEAD_END: 6, DECISION: 6}
CANDIDATES = {USERS_RULE: 100, OPEN: 30, DEAD_END: 30, DECISION: 40}  # the reviewed, then the latest
PER_SESSION = 3  # in each part but the rules, so that one talkative session cannot fill it
NEAR_ENOUGH = 0.25
# Work often ends a question and leaves no point that says so. After this long, it is counted and not listed.
OPEN_SESSIONS, OPEN_DAYS = 10, 3
MINOR = 0.5  # a reader scores a point below this if it is cheap to lose; 0 is no score
_SHARED_ORDER = ("constraint", "ruled_out", "decision", "open_question")


class Dispute(NamedTuple):
    link: str
    rule_id: str
    rule: str
    against: str
    by: str  # who said the latter
    date: str


class Drawn(NamedTuple):
    parts: dict[str, list[Point]]  # by role, and `HERE`; each best first
    more: dict[str, int]  # how many of each role are in no part
    ratified: list[Point]


def draw(memory: Standing, checkout: Checkout | None, sessions: Sequence[SessionFacts]) -> Drawn:
    """`sessions` are the latest ones, newest first."""
    candidates = {role: memory.points_in_role(role, limit) for role, limit in CANDIDATES.items()}
    is_current, said = _currency(sessions, checkout), set[str]()

    def take(part: str, points: Iterable[Point]) -> list[Point]:
        chosen, taken = list[Point](), Counter[str]()
        for point in points:
            wording = " ".join(point["statement"].casefold().split())
            has_room = part == USERS_RULE or taken[point["session"]] < PER_SESSION
            if len(chosen) < MOST[part] and has_room and wording not in said:
                chosen.append(point)
                said.add(wording)
                taken[point["session"]] += 1
        return chosen

    parts = {USERS_RULE: take(USERS_RULE, sorted(candidates[USERS_RULE], key=_rank))}
    parts[HERE] = take(HERE, _bearing_on(memory, checkout, is_current))
    for role in (OPEN, DEAD_END, DECISION):
        parts[role] = take(role, sorted(filter(is_current, candidates[role]), key=_rank))
    shown = Counter(role_of(point) for points in parts.values() for point in points)
    return Drawn(
        parts,
        {role: count - shown[role] for role, count in memory.count_by_role().items()},
        [point for point in candidates[USERS_RULE] if point["kind"] == "decision"],
    )


def teams_points(memory: Standing, root: Path) -> list[Stated]:
    """What teammates shared: a person's before an agent's, limits before choices, and then the latest."""
    folders = (root / folder for folder in USUAL_FOLDERS)
    # A hook starts no git for a repository that shows no sign of sharing.
    if any(may_be_shared(name) for folder in folders if os.path.isdir(folder) for name in os.listdir(folder)):  # noqa: PTH112, PTH208
        memory.look_at_shared_files()
    latest = sorted(memory.shared_points(), key=lambda each: each.time, reverse=True)
    return sorted(latest, key=lambda each: (not each.from_developer, _SHARED_ORDER.index(each.kind)))


def disputes(memory: Standing) -> list[Dispute]:
    links = memory.disputes()
    positions = memory.positions_named({key for link in links for key in (link.earlier, link.later)}) if links else {}
    pairs = ((link.id, positions.get(link.earlier), positions.get(link.later)) for link in links)
    found = [
        Dispute(key, rule.id, rule.statement, against.statement, against.where or against.by, against.time[:10])
        for key, rule, against in pairs
        if rule and against
    ]
    return sorted(found, key=lambda each: each.date, reverse=True)


def _bearing_on(memory: Standing, checkout: Checkout | None, is_current: Callable[[Point], bool]) -> list[Point]:
    if not checkout or not (checkout.uncommitted or checkout.branch not in MAIN_BRANCHES):
        return []
    here = Here(checkout.uncommitted[:MAX_FILES], branch=checkout.branch)
    found = touching(memory, here, lambda it: not it["settled"] and is_current(it), 2 * MOST[HERE], loosely=False)
    return [point for point, weight in found if weight >= NEAR_ENOUGH]


def _currency(sessions: Sequence[SessionFacts], checkout: Checkout | None) -> Callable[[Point], bool]:
    """A test that a question fails when it is old, or its files were edited since; and a minor dead end when it is old,
    unless its files are being changed. A holiday makes none old.
    """
    committed, changing = (checkout.edited, set(map(_name, checkout.uncommitted))) if checkout else ((), set())
    recent = {session["id"] for session in sessions[:OPEN_SESSIONS]}
    try:
        since = (date.fromisoformat(sessions[0]["ended"][:10]) - timedelta(days=OPEN_DAYS)).isoformat()
    except (IndexError, ValueError, OverflowError):  # some transcripts have no times
        since = ""

    def is_current(point: Point) -> bool:
        is_recent = point["session"] in recent or point["date"] >= since
        if role_of(point) == DEAD_END and 0 < point["score"] < MINOR and not (point["review"] or point["repeats"]):
            return is_recent or not changing.isdisjoint(map(_name, point["files"]))
        if role_of(point) != OPEN or point["review"]:
            return True
        later = takewhile(lambda session: session["id"] != point["session"], sessions)
        edited = {_name(file) for session in later for file in session["files_touched"]}
        # A commit of the question's own day is most likely the work that raised it.
        edited |= {_name(file) for file, day in committed if day > point["date"] > ""}
        return is_recent and edited.isdisjoint(map(_name, point["files"]))

    return is_current


def _name(file: str) -> str:
    return file.replace("\\", "/").rpartition("/")[2]


def _rank(point: Point) -> tuple[object, ...]:
    """What the user vouched for, what had to be said again, and what the workspace cannot tell. Then the latest."""
    recorded = point["workspace"]["status"] == "recorded"
    return not point["review"], -point["repeats"], recorded, -point["score"], point["by"] != "user"
