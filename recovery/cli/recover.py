"""Say whether a coding agent's session holds anything that its workspace does not, and keep it."""

import argparse
from pathlib import Path

import recovery
from extractors.llm import PendingError
from recovery import pipeline
from recovery.cli import flags
from recovery.cli.choice import choose
from recovery.cli.output import DONE, FAILED, print_json, print_text, style, warn
from recovery.cli.requests import Meter, show_plan, show_waiting
from recovery.core.errors import UsageError
from recovery.stages.model.stage import ModelStage, default_budget
from recovery.views.terminal.report import render_report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "transcript",
        type=Path,
        nargs="?",
        metavar="TRANSCRIPT",
        help="a file, - for stdin, or a session's id (default: this project's session that most likely just died)",
    )
    flags.add_triage_flags(parser)
    flags.add_model_flags(parser)
    parser.add_argument("--dry-run", action="store_true", help="show what would be sent; send and store nothing")
    parser.add_argument("--force", action="store_true", help="call the model despite a discard")
    parser.add_argument("--write-back", metavar="FILE", help="add the points at risk to FILE.md, or as ADRs to FOLDER/")
    parser.add_argument("--no-index", action="store_true", help="write the record, and leave indexing for later")


def run(arguments: argparse.Namespace) -> int:
    options = flags.options(arguments)
    stage = ModelStage.open(options, default_budget(arguments.max_cost, arguments.max_tokens))
    if arguments.dry_run and not stage:
        raise UsageError("--dry-run shows what a model would be sent. Name one with --model.")
    named = arguments.transcript or options.session
    session = named or choose(recovery.find_crashed(options, warn), ask=not arguments.json)
    if arguments.dry_run and stage:
        plan = pipeline.dry_run(recovery.find_session(session, options), options, stage)
        return show_plan(plan, stage, as_json=arguments.json)
    meter = Meter(stage) if stage else None
    try:
        report = recovery.recover(session, options, stage)
    except PendingError as pending:
        return show_waiting(pending.requests, options.model, as_json=arguments.json)
    finally:
        if meter:
            meter.tell_spend()
    if arguments.json:
        print_json(report.model_dump(mode="json") | (meter.fields() if meter else {}))
    else:
        print_text(render_report(report, style()))
    if arguments.json:  # the screen already shows them
        for problem in report.problems:
            warn(problem)
        if report.written_back and report.written_back.warning:
            warn(report.written_back.warning)
    if not arguments.no_index:
        _index(report.session.id)
    return DONE if report.complete else FAILED


def _index(session_id: str) -> None:
    """After the report is out: this loads LanceDB, and downloads the embedding model the first time."""
    from recovery.memory import digest
    from recovery.search.index.updating import index_records
    from recovery.store.records import load

    try:
        digest.refresh()
        record = load(session_id)
        notes = index_records([record] if record else [])
    except Exception as error:  # the report is out and the record is saved; the next search tries again
        notes = [f"Not indexed: {error}"]
    for note in notes:
        warn(note)
