"""Discard or recover: it follows from the items at risk, never from the session's length."""

from typing import Literal

from extractors.schema import Item
from recovery.core.labels import counted
from recovery.core.options import DEFAULT_THRESHOLD

Verdict = Literal["recover", "discard", "unsure"]

NOT_CHECKED = "The workspace was not checked."  # how the problem starts when git fails
CLOSE_CALL = 0.8  # of the threshold
OPEN_SCORE = 0.7
FAINT_SCORE = 0.15  # every session has excerpts like this, so only what a score has above it counts
_FINDINGS = {  # as a reason's first clause, and as a later one
    "absent": ("not found in the workspace", "not found"),
    "outcome_only": ("found in the workspace only in part", "found only in part"),
    "unchecked": ("not checked against the workspace", "not checked"),
}


def judge(items: list[Item], doubts: list[str], threshold: float) -> tuple[Verdict, str]:
    """The verdict and its reason. Wrongly discarding loses work, so any doubt rules it out."""
    at_risk = [item for item in items if item.at_risk]
    unchecked = [item for item in at_risk if item.workspace.status == "unchecked"]
    gone = f"{counted(unchecked)} could not be checked: the workspace is gone (name it with --workspace)"
    if any(doubt.startswith(NOT_CHECKED) for doubt in doubts):
        gone = f"{counted(unchecked)} could not be checked against the workspace"
    weight = risk(items)
    if at_risk and weight >= threshold:
        look = "" if all(item.trusted for item in at_risk) else "worth a look: "
        return "recover", gone if len(unchecked) == len(at_risk) else look + _missing(at_risk, items)
    if doubts or unchecked:
        return "unsure", doubts[0] if doubts else gone
    # With no point found in the workspace, a faint one may be all that we saw of the session's reasoning.
    unrecorded = len(at_risk) == len(items) and not all(item.trusted for item in items)
    if weight and (weight >= CLOSE_CALL * threshold or (unrecorded and threshold <= DEFAULT_THRESHOLD)):
        if at_risk:
            return "unsure", f"{_missing(at_risk, items)}, and may or may not matter"
        return "unsure", f"the workspace seems to hold {_every(items)}, but in other words: compare the passages"
    if at_risk:
        slight = "looks" if len(at_risk) == 1 else "look"
        return "discard", f"{_missing(at_risk, items)}, and {slight} too slight to keep it for"
    if items:
        return "discard", f"the workspace already holds {_every(items)}"
    return "discard", "no decisions, dead ends, constraints or open questions were found"


def risk(items: list[Item]) -> float:
    """About how many points that matter would be lost with the transcript."""
    return sum(_loss(item) for item in items)


def _loss(item: Item) -> float:
    # Unfinished work that is known to be real is never cheap to lose.
    score = max(item.score, OPEN_SCORE) if item.trusted and item.kind == "open_question" else item.score
    worth = max(score - FAINT_SCORE, 0.0) / (1 - FAINT_SCORE)
    return worth if item.at_risk else worth * item.workspace.doubt


def _missing(at_risk: list[Item], items: list[Item]) -> str:
    """Counts each way of being at risk apart. It says "not found", since the workspace may have it in other words."""
    mixed = len({item.trusted for item in items}) > 1
    clauses: list[str] = []
    for status, (first, later) in _FINDINGS.items():
        if some := [item for item in at_risk if item.workspace.status == status]:
            subject = counted(some) if mixed else str(len(some)) if clauses else f"{len(some)} of {counted(items)}"
            clauses.append(f"{subject} {'was' if len(some) == 1 else 'were'} {later if clauses else first}")
    return " and ".join(clauses)


def _every(items: list[Item]) -> str:
    nouns = " and ".join(sorted({"point" if item.trusted else "excerpt" for item in items}, reverse=True))
    return f"the only {nouns}" if len(items) == 1 else f"every {nouns}"
