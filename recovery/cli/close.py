"""Recover the current session, check the store, save a handoff, and say what is not committed or pushed.

From a terminal, the current session is this project's latest, if it was written in the last 12 hours.
It commits nothing, and the handoff goes into the store, not the repository. Only --out writes there.
"""

import argparse
from dataclasses import asdict

from recovery.cli import flags
from recovery.cli.output import DONE, FAILED, print_json, print_text, style
from recovery.operations.close import close
from recovery.views.terminal.close import render_closed


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=flags.pages_folder, metavar="DIR", help="also write NOW.md, inbox.md and index.md into DIR"
    )


def run(arguments: argparse.Namespace) -> int:
    closed = close(out=arguments.out)
    if arguments.json:
        checkout = closed.checkout
        print_json(
            {
                "sound": closed.sound,
                "report": closed.report and closed.report.model_dump(mode="json"),
                "findings": [asdict(finding) for finding in closed.findings],
                "problems": closed.problems,
                "handoff": closed.handoff and str(closed.handoff),
                "pages": closed.pages and closed.pages.as_json(),
                "uncommitted": checkout.uncommitted if checkout and checkout.branch else None,
                "unpushed": checkout.unpushed if checkout and checkout.has_remote else None,
            }
        )
    else:
        print_text(render_closed(closed, style()))
    return DONE if closed.sound else FAILED
