"""Discard or recover: it follows from the items at risk, never from the session's length."""

from extractors.schema import Item
from recovery.report import Verdict


def judge(items: list[Item], doubts: list[str], threshold: float) -> tuple[Verdict, str]:
    """The verdict and its reason. Wrongly discarding loses work, so any doubt rules it out."""
    at_risk = [item for item in items if item.at_risk]
    risk = sum(item.score for item in at_risk)
    if at_risk and risk >= threshold:
        return "recover", _at_risk_reason(at_risk, len(items))
    if doubts:
        return "unsure", doubts[0]
    if at_risk:
        return "discard", f"{_points(len(at_risk))} at risk, weighing {risk:.2f}: under the threshold of {threshold:g}"
    if items:
        return "discard", f"the workspace already holds {'the only point' if len(items) == 1 else 'every point'}"
    return "discard", "no decisions, dead ends, constraints or open questions were found"


def _at_risk_reason(at_risk: list[Item], total: int) -> str:
    if all(item.workspace.status == "unchecked" for item in at_risk):
        return f"{_points(total)} could not be checked: the workspace is gone (name it with --workspace)"
    return f"{len(at_risk)} of {_points(total)} {'exists' if len(at_risk) == 1 else 'exist'} only in this transcript"


def _points(count: int) -> str:
    return f"{count} point{'' if count == 1 else 's'}"
