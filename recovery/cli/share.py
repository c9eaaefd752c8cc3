"""Write the project's standing points into its repository, a Markdown file each, for the team.

The files hold no conversation. Nothing is committed, and people's edits are kept.
"""

from dataclasses import asdict
from pathlib import Path

import click

import recovery
from recovery.cli import flags
from recovery.cli.command import command
from recovery.cli.output import DONE, print_json, print_text
from recovery.views.terminal.share import render_shared


@command(__doc__)
@click.argument("path", type=flags.PATH, required=False, help="default: the folder of its ADRs, else docs/decisions")
@click.option("--dry-run", is_flag=True, help="only list the files")
@click.option("--only", multiple=True, metavar="ID", help="add just this point; may be repeated")
def run(path: Path | None, dry_run: bool, only: tuple[str, ...], as_json: bool) -> int:
    shared = recovery.share(path, dry_run=dry_run, only=only)
    if as_json:
        print_json(asdict(shared))
    else:
        print_text(render_shared(shared))
    return DONE
