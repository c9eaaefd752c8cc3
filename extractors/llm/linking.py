"""Ask a model how later points bear on earlier ones."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from extractors.llm.answer import Closed
from extractors.llm.asking import build_request, parse
from extractors.llm.condense import clip
from extractors.llm.model import Reply, Request

_STATEMENT_CHARS, _DETAIL_CHARS = 500, 240
_FRAMING = re.compile(r"<(?=\s*/?\s*(?:points|pairs)\b)", re.IGNORECASE)


class Compared(Closed):
    later: int
    earlier: int
    reasoning: str  # before the relation, so that the relation follows from it
    relation: Literal["replaces", "answers", "done", "repeats", "none"]


class Links(Closed):
    links: list[Compared]


class Described(NamedTuple):
    """A point as the model sees it."""

    date: str
    kind: str
    statement: str
    why: str = ""
    before: str = ""


def link_request(points: Sequence[Described], pairs: Sequence[tuple[int, int]], *, repository: bool = False) -> Request:
    """`points` come oldest first, and each pair holds the places among them of a later one and an earlier one.

    With `repository`, one of each pair is what the repository states.
    """
    lines = []
    for number, point in enumerate(points, 1):
        details = {"why": point.why, "before": point.before}
        rest = "".join(f" | {name}: {_line(text, _DETAIL_CHARS)}" for name, text in details.items() if text)
        lines.append(f"{number}. ({point.date}, {point.kind}) {_line(point.statement, _STATEMENT_CHARS)}{rest}")
    earlier_ones: dict[int, list[str]] = {}
    for later, earlier in sorted(pairs):
        earlier_ones.setdefault(later + 1, []).append(str(earlier + 1))
    asked = [f"Compare {later} with the earlier {', '.join(numbers)}" for later, numbers in earlier_ones.items()]
    user = "\n".join(["<points>", *lines, "</points>", "", "<pairs>", *asked, "</pairs>", "", "List the links."])
    request = build_request("link.md", user, Links)
    if repository:
        return replace(request, system=f"{request.system}\n{build_request('link_repository.md', user, Links).system}")
    return request


def links_in(reply: Reply, pairs: Sequence[tuple[int, int]]) -> dict[tuple[int, int], Compared]:
    """The answer for each pair that has a relation. One that was not asked about does not count. Raises `ModelError`."""
    found = {(each.later - 1, each.earlier - 1): each for each in parse(reply, Links).links}
    return {pair: found[pair] for pair in pairs if pair in found and found[pair].relation != "none"}


def is_link_request(request: Request) -> bool:
    return bool(request.schema.get("title") == Links.__name__)


def _line(text: str, limit: int) -> str:
    """On one line and without our tags, so that it cannot pass for another entry."""
    return clip(_FRAMING.sub("‹", " ".join(text.split())), limit)
