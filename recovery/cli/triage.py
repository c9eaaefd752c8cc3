"""Say discard or recover for each session, most at risk first. Calls no model and stores nothing."""

from pathlib import Path
from typing import Any

import click

from recovery.cli import flags
from recovery.cli.command import command
from recovery.cli.output import DONE, FAILED, print_json, print_text, style, warn
from recovery.cli.progress import progress_bar
from recovery.core.errors import UsageError
from recovery.core.files import write_atomically
from recovery.core.labels import short
from recovery.operations.triage.survey import survey
from recovery.views.results.triage import Row
from recovery.views.terminal.triage import render_table
from recovery.views.triage import export


@command(__doc__, uses_store=False)
@click.argument(
    "paths",
    type=flags.PATH,
    nargs=-1,
    metavar="[PATH]...",
    help="transcripts, folders of them, or projects (default: this project)",
)
@click.option("--all", "everywhere", is_flag=True, help="every agent's sessions, of every project")
@flags.verdict
@click.option("--every-session", is_flag=True, help="every session in a file, not only the latest")
@click.option("--model", metavar="M", help="give the cost of a reading at this model's price; sends nothing")
@click.option(
    "--format", "form", type=click.Choice(["table", "markdown", "csv"]), help="what to print (default: table)"
)
@click.option("--html", "page", type=flags.PATH, metavar="FILE", help="also write one page with timelines and quotes")
def run(
    paths: tuple[Path, ...],
    everywhere: bool,
    every_session: bool,
    form: str | None,
    page: Path | None,
    as_json: bool,
    **given: Any,
) -> int:
    if everywhere and (paths or given["workspace"]):
        raise UsageError("--all covers every project, each in its own workspace. Leave out PATH and --workspace.")
    if as_json and form:
        raise UsageError("--json and --format both say what to print. Give one of them.")
    if page:
        _check_page(page)
    options = flags.options(given)
    with progress_bar() as progress:
        found = survey(
            None if everywhere else paths, options, every_session=every_session, timelines=bool(page), progress=progress
        )
    rows, reasons = found.rows, [problem["reason"] for problem in found.problems]
    # Before printing, which a closed pipe cuts short.
    if page and rows:
        from recovery.views.html.triage import render_page

        write_atomically(page, render_page(rows, reasons, options.model).encode())
    if as_json:
        print_json(export.as_json(rows) | {"problems": found.problems})
    elif rows:
        _print(rows, form, options.model)
    for reason in reasons:
        warn(reason)
    if page and rows:
        warn(f"Wrote {page}. It quotes your transcripts: read it before you share it.")
    return DONE if found.complete else FAILED


def _check_page(page: Path) -> None:
    # `--html session.jsonl` is an easy slip, and would overwrite the transcript.
    if page.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--html names the page to write, and {page} is not one. Try --html triage.html.")
    if not page.parent.is_dir():
        raise UsageError(f"There is no folder {page.parent} to write the page in. Create it, or name another.")


def _print(rows: list[Row], form: str | None, model: str) -> None:
    if form == "csv":
        print_text(export.as_csv(rows))
    elif form == "markdown":
        print_text(export.as_markdown(rows, model))
    else:
        print_text(render_table(rows, style(), model))
    ids_by_note: dict[str, list[str]] = {}
    for row in rows:
        for text in row.report.notes:
            ids_by_note.setdefault(text, []).append(short(row.report.session.id))
    for text, (first, *others) in ids_by_note.items():
        warn(f"{first}{f' and {len(others)} more' if others else ''}: {text}")
