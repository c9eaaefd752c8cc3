"""One row a session, most at risk first."""

import os
import shlex
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from extractors.llm import WINDOW_CHARS
from extractors.llm.condense import condense
from extractors.llm.extraction import request_for
from extractors.llm.rounds import estimate
from extractors.llm.windows import split
from extractors.turns import Turn
from recovery import pipeline
from recovery.core.options import DEFAULT_THRESHOLD, Options
from recovery.operations.opening import Opened
from recovery.operations.triage.timeline import trace
from recovery.stages.model.stage import ModelStage
from recovery.store.report import Report
from recovery.transcripts.discovery import all_transcripts
from recovery.transcripts.discovery.notes import expiry
from recovery.views.results.triage import Cost, Row
from recovery.workspace.risk import risk


def judge_each(sessions: Iterable[Opened], options: Options, *, timelines: bool = False) -> Iterator[Row]:
    """Stores and sends nothing: `options.model` only sets the price. Holds one conversation at a time."""
    stage = ModelStage.open(options)
    agents_own = {os.path.realpath(file.name) for file in all_transcripts([Path.cwd()])}
    for opened in sessions:
        info, turns = opened.record.report.session, opened.record.turns
        if options.session and not any(key.startswith(options.session) for key in (info.id, info.native_id)):
            continue
        judged = pipeline.judge(opened, options)
        report = opened.noted(judged.report)
        yield Row(
            report,
            risk(report.items),
            due.days if (due := expiry(Path(info.transcript))) else None,
            None if report.verdict == "discard" else _cost(turns, stage),
            # The checked record's turns are without what the user had forgotten.
            trace(judged.checked.record.turns, report.items) if timelines else None,
            _command(opened, report, options),
            elsewhere=info.transcript != "-" and os.path.realpath(info.transcript) not in agents_own,
        )


def most_at_risk_first(rows: Iterable[Row]) -> list[Row]:
    """A doubt has no weight, yet belongs above every discard."""
    return sorted(rows, key=lambda row: (row.report.verdict == "discard", -row.risk))


def _command(opened: Opened, report: Report, options: Options) -> str:
    """Names the file, since an id is found only in the agents' folders and the store. It names no model."""
    info = opened.record.report.session
    words = ["recover", info.transcript, "--session", opened.selector]
    if options.workspace:
        words += ["--workspace", str(options.workspace.absolute())]
    elif opened.folder not in ("", info.cwd) and report.project:  # the file alone does not lead there
        words += ["--workspace", report.project.root]
    if options.threshold != DEFAULT_THRESHOLD:
        words += ["--threshold", str(options.threshold)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _cost(turns: list[Turn], stage: ModelStage | None) -> Cost:
    # Not `ModelStage.plan`, which would index the workspace a second time.
    price, window = (stage.price, stage.window) if stage else (None, WINDOW_CHARS)
    spend = estimate([request_for(part) for part in split(condense(turns), window)], price)
    return Cost(spend.requests, spend.input_tokens, spend.output_tokens, spend.cost if price else None)
