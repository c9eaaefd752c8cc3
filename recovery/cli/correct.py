"""Restate an item, a log entry or a task in your own words. An item keeps its quotes, and is trusted from now on."""

import click

import recovery
from recovery.cli import reviewing
from recovery.cli.command import command
from recovery.memory.logbook import KINDS


@command(__doc__)
@reviewing.id_argument
@click.argument("text", help="the point, in one sentence that stands alone")
@click.option("--why", metavar="TEXT", help='its reason; "" for none (default: unchanged)')
@click.option("--kind", type=click.Choice(KINDS), help="its kind (default: unchanged)")
def run(id: str, text: str, why: str | None, kind: str | None, as_json: bool) -> int:
    return reviewing.finish(recovery.correct(id, text, why=why, kind=kind), "corrected", as_json=as_json)
