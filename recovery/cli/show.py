"""Show a stored session in full, or an item or passage amid its conversation."""

import argparse

from recovery.cli.output import DONE, print_json, print_text, style
from recovery.operations.show import handoff, show
from recovery.views.terminal.show import render_shown, shown_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "id", metavar="ID", help="the id of a session, item, passage, doc, entry or task, or the start of one"
    )
    parser.add_argument(
        "--handoff", action="store_true", help="write the session's state for a fresh agent, in Markdown"
    )


def run(arguments: argparse.Namespace) -> int:
    shown = handoff(arguments.id) if arguments.handoff else show(arguments.id)
    if arguments.json:
        print_json(shown_json(shown))
    else:
        print_text(render_shown(shown, style()))
    return DONE
