"""One row a session: its verdict, what a model's reading would cost, and its timeline."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from extractors.turns import Role
from recovery.store.report import Report


@dataclass(frozen=True, slots=True)
class Stretch:
    """Consecutive turns."""

    line: int  # where it starts
    words: int  # of discussion, thinking and plans
    failed: int  # tool calls
    failure: str  # the first of them


@dataclass(frozen=True, slots=True)
class Spoken:
    """A turn, or as much of a long one as is shown."""

    role: Role
    line: int
    text: str


@dataclass(frozen=True, slots=True)
class Setting:
    """Where a quote was said. Unknown for a stored item whose transcript has changed since."""

    stretch: int | None = None
    own: Spoken | None = None  # the turn that holds the quote
    before: Spoken | None = None
    after: Spoken | None = None


@dataclass(frozen=True, slots=True)
class Timeline:
    stretches: list[Stretch]
    settings: list[list[Setting]]  # for each item, one for each quote


@dataclass(frozen=True, slots=True)
class Cost:
    """An estimate, for a reading from scratch."""

    requests: int
    input_tokens: int
    output_tokens: int
    dollars: float | None  # None unless a model with a known price was named

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True, slots=True)
class Row:
    report: Report
    risk: float
    days_left: float | None  # until the agent deletes the file; None if it is not known to
    cost: Cost | None  # None for a discard, which calls no model
    timeline: Timeline | None = None
    command: str = ""  # recovers it, from any folder
    elsewhere: bool = False  # its file is outside the agents' folders, where an id is looked for


def total_cost(rows: Iterable[Row]) -> Cost | None:
    if not (costs := [row.cost for row in rows if row.cost]):
        return None
    priced = [cost.dollars for cost in costs if cost.dollars is not None]
    return Cost(
        sum(cost.requests for cost in costs),
        sum(cost.input_tokens for cost in costs),
        sum(cost.output_tokens for cost in costs),
        math.fsum(priced) if priced else None,
    )
