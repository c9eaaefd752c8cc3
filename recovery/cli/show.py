"""Show a stored session in full, or an item or passage amid its conversation."""

import click

from recovery.cli import flags
from recovery.cli.command import command
from recovery.cli.output import DONE, print_json, print_text, style
from recovery.core.errors import UsageError
from recovery.operations.show import handoff, show
from recovery.views.markdown.handoff import BUDGET
from recovery.views.terminal.show import render_shown, shown_json


@command(__doc__)
@click.argument("id", help="the id of a session, item, passage, doc, entry or task, or the start of one")
@click.option("--handoff", "as_handoff", is_flag=True, help="write the session's state for a fresh agent, in Markdown")
@click.option(
    "--budget",
    type=flags.COUNT,
    metavar="TOKENS",
    help=f"the handoff's size, at four characters a token (default: {BUDGET})",
)
@click.option("--for", "goal", default="", metavar="GOAL", help="the next goal: the handoff prefers what bears on it")
def run(id: str, as_handoff: bool, budget: int | None, goal: str, as_json: bool) -> int:
    if (budget is not None or goal) and not as_handoff:
        raise UsageError("--budget and --for shape a handoff. Add --handoff.")
    shown = handoff(id, budget or BUDGET, goal) if as_handoff else show(id)
    if as_json:
        print_json(shown_json(shown))
    else:
        print_text(render_shown(shown, style()))
    return DONE
