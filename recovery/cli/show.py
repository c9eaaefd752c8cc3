"""Show a stored session in full, or an item or passage amid its conversation."""

import click

from recovery.cli.command import command
from recovery.cli.output import DONE, print_json, print_text, style
from recovery.operations.show import handoff, show
from recovery.views.terminal.show import render_shown, shown_json


@command(__doc__)
@click.argument("id", help="the id of a session, item, passage, doc, entry or task, or the start of one")
@click.option("--handoff", "as_handoff", is_flag=True, help="write the session's state for a fresh agent, in Markdown")
def run(id: str, as_handoff: bool, as_json: bool) -> int:
    shown = handoff(id) if as_handoff else show(id)
    if as_json:
        print_json(shown_json(shown))
    else:
        print_text(render_shown(shown, style()))
    return DONE
