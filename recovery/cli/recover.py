"""Say whether a coding agent's session holds anything that its workspace does not, and keep it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import recovery
from extractors.llm import PendingError
from recovery import pipeline
from recovery.cli import flags
from recovery.cli.choice import choose
from recovery.cli.command import DefaultCommand, command
from recovery.cli.offer import offer_reading
from recovery.cli.output import DONE, FAILED, print_json, print_text, style, warn
from recovery.cli.requests import Meter, show_plan, show_waiting
from recovery.core.errors import UsageError
from recovery.stages.model.stage import ModelStage, default_budget
from recovery.views.terminal.report import render_report


@command(__doc__, cls=DefaultCommand)
@click.argument(
    "transcript",
    type=flags.PATH,
    required=False,
    help="a file, - for stdin, or a session's id (default: this project's session that most likely just died)",
)
@flags.verdict
@flags.model
@flags.window
@click.option("--dry-run", is_flag=True, help="show what would be sent; send and store nothing")
@click.option("--force", is_flag=True, help="call the model despite a discard or an earlier reading")
@click.option(
    "--write-back",
    type=flags.PATH_AS_TYPED,
    metavar="FILE",
    help="add the points at risk to FILE.md, or as ADRs to FOLDER/",
)
@click.option("--no-index", is_flag=True, help="write the record, and leave indexing for later")
@click.option("--version", is_flag=True, expose_value=False, help="print the version")  # `main` answers it
def run(
    transcript: Path | None,
    max_cost: float | None,
    max_tokens: int | None,
    dry_run: bool,
    no_index: bool,
    as_json: bool,
    **given: Any,
) -> int:
    options = replace(flags.options(given), again=bool(given["model"]))
    budget = default_budget(max_cost, max_tokens)
    stage = ModelStage.open(options, budget)
    if dry_run and not stage:
        raise UsageError("--dry-run shows what a model would be sent. Name one with --model.")
    named = transcript or options.session
    session = recovery.find_session(named or choose(recovery.find_crashed(options, warn), ask=not as_json), options)
    if dry_run and stage:
        plan = pipeline.dry_run(session, options, stage)
        return show_plan(plan, stage, as_json=as_json)
    meter = Meter(stage) if stage else None
    try:
        report = recovery.recover(session, options, stage)
    except PendingError as pending:
        return show_waiting(pending.requests, options.model, as_json=as_json)
    finally:
        if meter:
            meter.tell_spend()
    if as_json:
        print_json(report.model_dump(mode="json") | (meter.fields() if meter else {}))
    else:
        print_text(render_report(report, style()))
    if as_json:  # the screen already shows them
        for problem in report.problems:
            warn(problem)
        if report.written_back and report.written_back.warning:
            warn(report.written_back.warning)
    # `--model offline` is an answer already. After a write-back, a reading would find its own points in the workspace.
    may_offer = not (as_json or stage or given["model"] or options.write_back)
    read_well = offer_reading(session, report, options, budget) if may_offer else True
    if not no_index:
        for note in pipeline.index(report.session.id):
            warn(note)
    return DONE if report.complete and read_well else FAILED
