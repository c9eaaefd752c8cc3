"""Write the records and the log to one file, for `recover import` on another machine."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import click

import recovery
from recovery.cli import flags
from recovery.cli.command import command
from recovery.cli.output import DONE, FAILED, print_json, print_text, warn
from recovery.views.terminal.upkeep import render_exported


@command(__doc__)
@click.argument("file", type=flags.PATH, required=False, help="default: recover-DATE.zip")
@click.option("--project", type=flags.FOLDER, metavar="DIR", help="only this project (default: all)")
@click.option("--points-only", is_flag=True, help="leave the conversations out; a point keeps its quotes")
def run(file: Path | None, project: Path | None, points_only: bool, as_json: bool) -> int:
    file = file or Path(f"recover-{datetime.now().astimezone().date()}.zip")
    result = recovery.export_archive(file, project, points_only=points_only)
    for problem in result.problems:
        warn(f"Left out: {problem}")
    if as_json:
        print_json(asdict(result))
    else:
        print_text(render_exported(result))
    return FAILED if result.problems else DONE
