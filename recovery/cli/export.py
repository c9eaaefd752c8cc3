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
def run(file: Path | None, project: Path | None, as_json: bool) -> int:
    file = file or Path(f"recover-{datetime.now().astimezone().date()}.zip")
    result = recovery.export_archive(file, project)
    for problem in result.problems:
        warn(f"Left out: {problem}")
    if as_json:
        print_json(asdict(result))
    else:
        print_text(render_exported(result))
    return FAILED if result.problems else DONE
