"""Say discard or recover for each session, most at risk first. Calls no model and stores nothing."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from recovery.cli import flags
from recovery.cli.output import DONE, FAILED, print_json, print_text, style, warn
from recovery.core.errors import TranscriptError, UsageError
from recovery.core.files import write_atomically
from recovery.core.labels import short
from recovery.core.text import plural
from recovery.operations import opening
from recovery.operations.triage.rows import judge_each, most_at_risk_first
from recovery.views import triage_export
from recovery.views.results.triage import Row
from recovery.views.terminal.triage import render_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        type=Path,
        nargs="*",
        metavar="PATH",
        help="transcripts, folders of them, or projects (default: this project)",
    )
    parser.add_argument("--all", action="store_true", help="every agent's sessions, of every project")
    flags.add_triage_flags(parser)
    parser.add_argument("--every-session", action="store_true", help="every session in a file, not only the latest")
    parser.add_argument("--model", metavar="M", help="give the cost of a reading at this model's price; sends nothing")
    parser.add_argument("--format", choices=("table", "markdown", "csv"), help="what to print (default: table)")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write one page with timelines and quotes")
    parser.set_defaults(base_url=None)


def run(arguments: argparse.Namespace) -> int:
    _check_usage(arguments)
    problems: list[dict[str, str]] = []

    def note(path: Path, error: TranscriptError) -> None:
        problems.append({"path": str(path), "reason": str(error)})

    options = flags.options(arguments)
    if arguments.all:
        opened = opening.open_everything(note)
    else:
        opened = opening.open_paths(arguments.paths, note, options, every_session=arguments.every_session)
    rows = most_at_risk_first(_with_progress(judge_each(opened, options, timelines=bool(arguments.html))))
    if not rows and not problems:
        raise TranscriptError(f"No session here has the id {options.session!r}. Leave out --session to list them.")
    reasons = [problem["reason"] for problem in problems]
    # Before printing, which a closed pipe cuts short.
    if arguments.html and rows:
        from recovery.views.html.triage import render_page

        write_atomically(arguments.html, render_page(rows, reasons, options.model).encode())
    if arguments.json:
        print_json(triage_export.as_json(rows) | {"problems": problems})
    elif rows:
        _print(rows, arguments.format, options.model)
    for reason in reasons:
        warn(reason)
    if arguments.html and rows:
        warn(f"Wrote {arguments.html}. It quotes your transcripts: read it before you share it.")
    return DONE if not problems and all(row.report.complete for row in rows) else FAILED


def _check_usage(arguments: argparse.Namespace) -> None:
    if arguments.all and (arguments.paths or arguments.workspace):
        raise UsageError("--all covers every project, each in its own workspace. Leave out PATH and --workspace.")
    if arguments.json and arguments.format:
        raise UsageError("--json and --format both say what to print. Give one of them.")
    if page := arguments.html:
        # `--html session.jsonl` is an easy slip, and would overwrite the transcript.
        if page.suffix.lower() not in (".html", ".htm"):
            raise UsageError(f"--html names the page to write, and {page} is not one. Try --html triage.html.")
        if not page.parent.is_dir():
            raise UsageError(f"There is no folder {page.parent} to write the page in. Create it, or name another.")


def _with_progress(rows: Iterable[Row]) -> Iterator[Row]:
    shown = ""
    try:
        for count, row in enumerate(rows, 1):
            if sys.stderr.isatty():
                shown = f"Judged {plural(count, 'session')}"
                print(f"\r{shown}", end="", file=sys.stderr, flush=True)
            yield row
    finally:
        if shown:
            print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)


def _print(rows: list[Row], form: str | None, model: str) -> None:
    if form == "csv":
        print_text(triage_export.as_csv(rows))
    elif form == "markdown":
        print_text(triage_export.as_markdown(rows, model))
    else:
        print_text(render_table(rows, style(), model))
    ids_by_note: dict[str, list[str]] = {}
    for row in rows:
        for text in row.report.notes:
            ids_by_note.setdefault(text, []).append(short(row.report.session.id))
    for text, (first, *others) in ids_by_note.items():
        warn(f"{first}{f' and {len(others)} more' if others else ''}: {text}")
