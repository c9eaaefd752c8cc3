"""Merge archives from `recover export` into the store. What either side has forgotten is forgotten here."""

from dataclasses import asdict
from pathlib import Path

import click

import recovery
from recovery.cli import flags
from recovery.cli.command import command
from recovery.cli.output import DONE, FAILED, print_json, print_text, warn
from recovery.views.terminal.upkeep import render_imported


@command(__doc__)
@click.argument("files", type=flags.PATH, nargs=-1, required=True, metavar="FILE...", help="an archive")
@click.option("--forget-projects", is_flag=True, help="also forget whole projects that it has forgotten")
def run(files: tuple[Path, ...], forget_projects: bool, as_json: bool) -> int:
    result = recovery.import_archives(files, forget_projects=forget_projects)
    for problem in result.problems:
        warn(problem)
    if as_json:
        print_json(asdict(result))
    else:
        print_text(render_imported(result))
    return FAILED if result.problems else DONE
