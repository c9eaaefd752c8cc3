"""Say what stands on a question and why, or trace a line to the session that wrote it. It says so when it does not know.

recover why do we keep prices in SQLite
recover why src/cache.py:12
"""

from pathlib import Path

import click

from recovery.cli import flags
from recovery.cli.command import command
from recovery.cli.output import DONE, FAILED, print_json, print_text, style, warn
from recovery.continuity.why.asking import LIMIT, why
from recovery.operations.index import queue
from recovery.views.terminal.why import render_why


@command(__doc__)
@click.argument(
    "words", nargs=-1, metavar="QUESTION | FILE[:LINE]", help="a question, or a file with or without a line"
)
@click.option("--project", type=flags.FOLDER, metavar="DIR", help="ask of this project (default: the current one)")
@click.option("--limit", type=flags.COUNT, default=LIMIT, metavar="N", help=f"at most N answers (default: {LIMIT})")
def run(words: tuple[str, ...], project: Path | None, limit: int, as_json: bool) -> int:
    queue.drain()
    found = why(" ".join(words), project=project or Path.cwd(), limit=limit)
    if as_json:
        print_json(found.model_dump(mode="json"))
        for note in found.notes:
            warn(note)
    else:
        print_text(render_why(found, style()))
    return DONE if found.complete else FAILED
