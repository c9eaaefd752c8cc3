"""Check a proposal, or the working diff, against the project's decisions and dead ends. Exits 3 on a conflict."""

import sys

import click

from recovery.cli.command import command
from recovery.cli.output import CONFLICT, DONE, print_json, print_text, style
from recovery.continuity.guard.conflicts import check
from recovery.core.encoding import decode
from recovery.views.terminal.guard import check_as_json, render_check


@command(__doc__)
@click.argument("words", nargs=-1, metavar="[TEXT]...", help="a proposal, or - for stdin (default: the diff)")
@click.option("--staged", is_flag=True, help="check only what is staged, as a pre-commit hook does")
def run(words: tuple[str, ...], staged: bool, as_json: bool) -> int:
    text = " ".join(words) if words else None
    if text == "-":
        text = decode(sys.stdin.buffer.read())
    checked = check(text, staged=staged)
    if as_json:
        print_json(check_as_json(checked))
    else:
        print_text(render_check(checked, style()))
    return CONFLICT if checked.conflicts else DONE
