"""Recover the current session, check the store, save a handoff, and say what is not committed or pushed.

From a terminal, the current session is this project's latest, if it was written in the last 12 hours.
From inside an agent, it ends by asking that agent to read its own session through the MCP tools.
It commits nothing, and the handoff goes into the store, not the repository. Only --out writes there.
"""

from pathlib import Path

import click

from recovery.cli import flags
from recovery.cli.command import command
from recovery.cli.output import DONE, FAILED, print_json, print_text, style
from recovery.operations.close import close
from recovery.views.terminal.close import closed_json, render_closed


@command(__doc__)
@click.option("--out", type=flags.PAGES_FOLDER, metavar="DIR", help="also write NOW.md, inbox.md and index.md into DIR")
def run(out: Path | None, as_json: bool) -> int:
    closed = close(out=out)
    if as_json:
        print_json(closed_json(closed))
    else:
        print_text(render_closed(closed, style()))
    return DONE if closed.sound else FAILED
