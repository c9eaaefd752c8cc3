"""Print what a new session needs to know of this project, within a token budget."""

import click

from recovery.cli import flags
from recovery.cli.brief import print_brief
from recovery.cli.command import command
from recovery.views.markdown.brief import DEFAULT_BUDGET


@command(__doc__)
@click.option(
    "--budget",
    type=flags.COUNT,
    default=DEFAULT_BUDGET,
    metavar="TOKENS",
    help=f"at four characters a token (default: {DEFAULT_BUDGET})",
)
def run(budget: int, as_json: bool) -> int:
    return print_brief(budget, as_json=as_json)
