"""Ask a model which standing points a proposal or a diff goes against."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from extractors.llm.answer import Closed
from extractors.llm.asking import build_request, parse
from extractors.llm.condense import clip
from extractors.llm.model import ModelError, Reply, Request

_STATEMENT_CHARS, _DETAIL_CHARS = 600, 240
_FRAMING = re.compile(r"<(?=\s*/?\s*(?:points|change)\b)", re.IGNORECASE)


class Objection(Closed):
    point: int
    quote: str
    reasoning: str  # before the verdict, so that the verdict follows from it
    verdict: Literal["conflict", "compatible"]


class Judgment(Closed):
    conflicts: list[Objection]


class Guarded(NamedTuple):
    """A point as the model sees it."""

    date: str
    kind: str
    by: str
    statement: str
    why: str = ""
    rejected: str = ""
    before: str = ""

    def line(self) -> str:
        details = {"why": self.why, "rejected": self.rejected, "before": self.before}
        rest = "".join(f" | {name}: {clip(text, _DETAIL_CHARS)}" for name, text in details.items() if text)
        label = f"{self.date or 'undated'}, {self.kind}, by the {self.by}"
        return " ".join(f"({label}) {clip(self.statement, _STATEMENT_CHARS)}{rest}".split())


def judge_request(points: Sequence[Guarded], change: str) -> Request:
    """`points` come oldest first."""
    listed = "\n".join(f"{number}. {point.line()}" for number, point in enumerate(points, 1))
    listed, change = _FRAMING.sub("‹", listed), _FRAMING.sub("‹", change)
    user = f"<points>\n{listed}\n</points>\n\n<change>\n{change}\n</change>\n\nList the conflicts."
    return build_request("judge.md", user, Judgment)


def objections_in(reply: Reply, points: int) -> list[Objection]:
    """The conflicts with a request's `points`. Raises `ModelError` if the reply is unusable."""
    found = [each for each in parse(reply, Judgment).conflicts if each.verdict == "conflict"]
    if not all(1 <= each.point <= points for each in found):
        raise ModelError(f"{reply.file or 'its answer'} names a point that it was not shown.")
    return found
