"""A session and its items as the database holds them: plain values, which a hook can read without pydantic."""

import re
from typing import Any, NamedTuple, TypedDict

USERS_RULE, OPEN, DEAD_END, DECISION = "rule", "open", "dead_end", "decision"
ROLES = (USERS_RULE, OPEN, DEAD_END, DECISION)

_NARRATION = re.compile(r"I(?:['’]ve| have)? (?:\w+ly )?\w+ed\b|(?:\S+ ){1,8}(?<!for )now ", re.IGNORECASE)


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
    excerpts_at_risk: int  # of those
    todos: list[dict[str, Any]]  # those still open: text, status, line
    done: list[str]  # finished todos and commits made
    last_request: str
    step: str  # the one in flight
    failing: str  # the last check that failed and never passed again
    files_touched: list[str]


class Unread(NamedTuple):
    """A session that no model has read to its end."""

    session: SessionFacts
    tokens: int  # about what an agent would spend on the rest, with the prompts and its answers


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
    said: list[dict[str, Any]]  # an excerpt's speaker, text, line and `later` place; empty for a point
    workspace: dict[str, Any]  # status, where, conflict
    session: str
    transcript: str
    branch: str
    time: str  # when it was said
    near: dict[str, float]  # the files edited around it, each with a closeness from 0 to 1
    before: str
    questions: list[str]
    settled: bool  # a choice that nobody argued over, and that is not among its session's items
    spans: list[list[Any]]  # where each of its quotes is: file, line, offset and length
    superseded_by: str | None
    disputed_by: str | None  # what an agent or the repository says against the user's rule
    repeats: int  # how many other points say the same, and are left out for it


def role_of(point: Point) -> str:
    """The part of the brief that a point belongs in. Excerpts and settled choices have none."""
    if not point["trusted"] or (point["settled"] and not point["review"]):
        return ""
    if point["kind"] == "open_question" or point["deferred"]:
        return OPEN
    if point["kind"] == "ruled_out":
        return DEAD_END
    return USERS_RULE if point["review"] or (point["kind"], point["by"]) == ("constraint", "user") else DECISION


def narrates(point: Point) -> bool:
    """Whether it is an account of a change that was made, which the code and the commits already give."""
    return point["kind"] == "decision" and bool(_NARRATION.match(point["statement"]))
