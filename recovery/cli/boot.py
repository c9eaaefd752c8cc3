"""Print what a new session needs to know of this project, within a token budget."""

import argparse
from pathlib import Path

from recovery.cli.output import DONE, print_json, print_text
from recovery.continuity.boot.brief import boot
from recovery.core.errors import UsageError
from recovery.memory import ledger
from recovery.views.markdown.brief import DEFAULT_BUDGET, render_brief


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--budget",
        type=int,
        default=DEFAULT_BUDGET,
        metavar="TOKENS",
        help="at four characters a token (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.budget < 1:
        raise UsageError(f"A budget of {arguments.budget} holds nothing. Give --budget a whole number from 1 up.")
    brief = boot()
    fitted = render_brief(brief, arguments.budget)
    if arguments.json:
        print_json(_plain(fitted._asdict() | brief._asdict() | {"stats": ledger.stats(brief.tasks)}))
    else:
        print_text(fitted.text)
    return DONE


def _plain(value: object) -> object:
    """With named tuples as objects, where `json` would make them arrays."""
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value
