"""Check a proposal, or the working diff, against the project's decisions and dead ends. Exits 3 on a conflict."""

import argparse
import sys

from recovery.cli.output import DONE, print_json, print_text, style
from recovery.continuity.guard.conflicts import check
from recovery.views.terminal.guard import check_as_json, render_check

CONFLICT = 3


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", metavar="TEXT", help="a proposal, or - for stdin (default: the diff)")
    parser.add_argument("--staged", action="store_true", help="check only what is staged, as a pre-commit hook does")


def run(arguments: argparse.Namespace) -> int:
    text = " ".join(arguments.text) if arguments.text else None
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    checked = check(text, staged=arguments.staged)
    if arguments.json:
        print_json(check_as_json(checked))
    else:
        print_text(render_check(checked, style()))
    return CONFLICT if checked.conflicts else DONE
