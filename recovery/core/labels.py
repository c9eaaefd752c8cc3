"""How ids, kinds and places in a transcript are written for people."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from recovery.core.text import one_line, plural

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from extractors.schema import Evidence, Item, Said

SHORT_ID = 8
_NEXT_TURN = 3  # lines, within which words answer those before

KINDS = {
    "decision": "Decision",
    "ruled_out": "Ruled out",
    "constraint": "Constraint",
    "open_question": "Open",
    "note": "Note",
    "watch": "Watch",
    "fact": "Fact",
    "passage": "Passage",
    "doc": "Doc",
    "error": "Error",
    "command": "Command",
}
SPEAKERS = {
    "user": "You",
    "agent": "Agent",
    "thinking": "Agent, thinking",
    "plan": "Agent's plan",
    "report": "Subagent's report",
    "summary": "Summary at compaction",
    "tool": "Tool call",
    "event": "Event",
}


def short(identifier: str) -> str:
    return one_line(identifier)[:SHORT_ID]


def author(by: str, review: str | None) -> str:
    """Whose words a point has. Once the user has corrected an agent's, they are no longer the agent's."""
    if by == "user" or not review:
        return by
    return "corrected by the user" if review == "corrected" else f"{by}, {review} by the user"


def tally(points: int, excerpts: int) -> str:
    """Such as "1 point and 3 excerpts". The two grades are never counted as one."""
    counts = [plural(count, noun) for count, noun in ((points, "point"), (excerpts, "excerpt")) if count]
    return " and ".join(counts) or "0 points"


def counted(items: Sequence[Item]) -> str:
    points = sum(item.trusted for item in items)
    return tally(points, len(items) - points)


def in_order_said(items: Iterable[Item]) -> list[Item]:
    """One session's items, in the order of its conversation. On each day, a subagent's come last."""
    return sorted(
        items, key=lambda it: (it.date, it.evidence[0].file or "", it.evidence[0].line, it.evidence[0].offset)
    )


def as_conversation(excerpts: Iterable[Item]) -> list[Item]:
    """For showing without ids: in order, and neighbours at risk that quote the same words as one exchange."""
    joined: list[Item] = []
    for item in in_order_said(excerpts):
        last = joined[-1] if joined else None
        if last and last.at_risk and item.at_risk and any(said in last.exchange for said in item.exchange):
            said = [*last.exchange, *(each for each in item.exchange if each not in last.exchange)]
            said.sort(key=lambda each: each.line)
            mention = max(filter(None, (last.last_mention, item.last_mention)), default=None)
            joined[-1] = last.model_copy(update={"said": said, "last_mention": mention})
        else:
            joined.append(item)
    return joined


def with_jumps(item: Item) -> list[tuple[Said, str]]:
    """An excerpt's exchange. Words that came much later than those before have their line, lest they pass for a reply."""
    said = item.exchange
    return [
        (each, f"line {each.line}" if each.line - before.line > _NEXT_TURN + before.text.count("\n") else "")
        for before, each in zip([said[0], *said], said, strict=False)
    ]


def start(item: Item) -> str:
    """Where an excerpt's exchange begins."""
    return source(item.evidence[0].model_copy(update={"line": item.exchange[0].line}))


def source(evidence: Evidence) -> str:
    name = re.split(r"[/\\]", evidence.file or "")[-1]
    return one_line(f"{name} line {evidence.line}")
