"""Keep Markdown docs whole in the store, behind search. The files themselves are not touched."""

from pathlib import Path

import click

from recovery.cli import flags
from recovery.cli.command import command
from recovery.cli.output import DONE, FAILED, print_json, print_text
from recovery.operations.docs.importing import import_docs
from recovery.views.terminal.docs import render_import


@command(__doc__)
@click.argument("action", type=click.Choice(["import"]), metavar="import", expose_value=False, help="the only action")
@click.argument(
    "paths", nargs=-1, required=True, type=flags.PATH, metavar="PATH...", help="a Markdown file, or a folder of them"
)
@click.option("--dry-run", is_flag=True, help="say what would be imported, and store nothing")
@click.option("--limit", type=flags.COUNT, metavar="N", help="at most N new or changed docs")
def run(paths: tuple[Path, ...], dry_run: bool, limit: int | None, as_json: bool) -> int:
    report = import_docs(paths, dry_run=dry_run, limit=limit)
    if as_json:
        print_json(report.model_dump(mode="json"))
    else:
        print_text(render_import(report))
    return FAILED if report.failed else DONE
