"""One row a session, most at risk first."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from extractors.llm import WINDOW_CHARS
from extractors.llm.condense import condense
from extractors.llm.extraction import request_for
from extractors.llm.rounds import estimate
from extractors.llm.windows import split
from extractors.turns import Turn
from recovery import pipeline
from recovery.core.options import Options
from recovery.operations.opening import Opened
from recovery.operations.triage.timeline import Timeline, trace
from recovery.stages.model.stage import ModelStage
from recovery.store.report import Report
from recovery.transcripts.discovery.notes import expiry
from recovery.workspace.risk import risk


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


def judge_each(sessions: Iterable[Opened], options: Options, *, timelines: bool = False) -> Iterator[Row]:
    """Stores and sends nothing: `options.model` only sets the price. Holds one conversation at a time."""
    stage = ModelStage.open(options)
    for opened in sessions:
        info, turns = opened.record.report.session, opened.record.turns
        if options.session and not any(key.startswith(options.session) for key in (info.id, info.native_id)):
            continue
        report = pipeline.triage(opened, options)
        yield Row(
            report,
            risk(report.items),
            due.days if (due := expiry(Path(info.transcript))) else None,
            None if report.verdict == "discard" else _cost(turns, stage),
            trace(turns, report.items) if timelines else None,
        )


def most_at_risk_first(rows: Iterable[Row]) -> list[Row]:
    """A doubt has no weight, yet belongs above every discard."""
    return sorted(rows, key=lambda row: (row.report.verdict == "discard", -row.risk))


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


def _cost(turns: list[Turn], stage: ModelStage | None) -> Cost:
    # Not `ModelStage.plan`, which would index the workspace a second time.
    price, window = (stage.price, stage.window) if stage else (None, WINDOW_CHARS)
    spend = estimate([request_for(part) for part in split(condense(turns), window)], price)
    return Cost(spend.requests, spend.input_tokens, spend.output_tokens, spend.cost if price else None)
