"""The second round's request: the items, what was said after them, and what the workspace says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from extractors.llm.answer import SCORES, Closed, Importance
from extractors.llm.asking import build_request
from extractors.llm.condense import clip
from extractors.llm.model import Request
from extractors.schema import Item
from extractors.terms import terms
from extractors.turns import Turn

PASSAGE_CHARS = 1000
EXCERPT_CHARS = 400
CLOSING_CHARS = 1500
EXCERPTS_AN_ITEM = 2
MIN_SHARED_TERMS = 4

_FRAMING = re.compile(r"<(?=\s*/?\s*(?:items|later|passages)\b)", re.IGNORECASE)


class Point(Closed):
    item: int
    repeats: list[int]
    overturns: list[int]
    importance: Importance
    passage: int  # before the status, so that the status follows from it
    workspace: Literal["recorded", "outcome_only", "absent"]
    conflict: int


class Review(Closed):
    points: list[Point]
    dropped: list[int]


@dataclass(frozen=True)
class Passage:
    """Words of the workspace, already redacted."""

    where: str
    text: str


@dataclass(frozen=True)
class Draft:
    """An item as one window gave it."""

    item: Item
    part: int  # its window, from 1
    turn: int  # the latest that it quotes
    unseen_from: int | None  # the first turn after its window; None in the last window
    nearest: Sequence[Passage] = ()


def review_request(drafts: Sequence[Draft], passages: Sequence[Passage], turns: Sequence[Turn]) -> Request:
    in_parts = any(draft.part > 1 or draft.unseen_from for draft in drafts)
    sections = {
        "items": [_describe(number, draft, passages, in_parts) for number, draft in enumerate(drafts, 1)],
        "later": _later(drafts, turns),
        "passages": [
            f"Passage {number} ({_line(passage.where)}): {clip(_line(passage.text), PASSAGE_CHARS)}"
            for number, passage in enumerate(passages, 1)
        ],
    }
    tagged = ["\n".join([f"<{tag}>", *lines, f"</{tag}>"]) for tag, lines in sections.items() if lines]
    return build_request("review.md", "\n\n".join([*tagged, "Settle the list, and judge each item."]), Review)


def _line(text: str) -> str:
    """On one line and without our tags, so that it cannot pass for another entry."""
    return _FRAMING.sub("‹", " ".join(text.split()))


def _describe(number: int, draft: Draft, passages: Sequence[Passage], in_parts: bool) -> str:
    item = draft.item
    importance = "core" if item.score == SCORES["core"] else "minor"
    part = f"part {draft.part}, " if in_parts else ""
    lines = [f"Item {number} ({item.kind}, {importance}, {part}turn {draft.turn}): {_line(item.statement)}"]
    if item.why:
        lines.append(f"  why: {_line(item.why)}")
    if item.rejected:
        lines.append(f"  rejected: {_line('; '.join(other.option for other in item.rejected))}")
    if draft.nearest:
        lines.append(f"  nearest passages: {', '.join(str(passages.index(each) + 1) for each in draft.nearest)}")
    return "\n".join(lines)


def _later(drafts: Sequence[Draft], turns: Sequence[Turn]) -> list[str]:
    """For each item, the paragraphs after its window that are most like it; and how the session closed."""
    early = [(draft.item, draft.unseen_from) for draft in drafts if draft.unseen_from]
    if not early:
        return []
    spoken = [i for i, turn in enumerate(turns) if turn.role in ("user", "agent") and turn.text and not turn.abandoned]
    paragraphs = [(i, text, terms(text)) for i in spoken for text in turns[i].text.split("\n\n")]
    excerpts = {(i, clip(_line(turns[i].text), CLOSING_CHARS)) for i in spoken[-1:]}
    for item, start in early:
        wanted = terms(f"{item.statement} {item.why}")
        alike = [
            (shared / len(held) ** 0.25, i, text)  # damped, or the longest paragraph would always win
            for i, text, held in paragraphs
            if i >= start and (shared := len(wanted & held)) >= MIN_SHARED_TERMS
        ]
        excerpts |= {(i, clip(_line(text), EXCERPT_CHARS)) for _, i, text in sorted(alike)[-EXCERPTS_AN_ITEM:]}
    return [f"Turn {i}, {turns[i].role}: {text}" for i, text in sorted(excerpts)]
