"""Write the command reference from the real parsers. Usage: python scripts/command_reference.py FILE."""

import argparse
import sys
from pathlib import Path

from recovery.cli import GROUPS, build_parser

INTRODUCTION = """\
# Commands

`make docs` generates this page from the help. `recover help COMMAND` prints the same in a terminal.

Every command but `hook` takes `--json`, and then prints one JSON object on stdout. Exit status: 0 done, whatever the
verdict; 1 failed or incomplete; 2 wrong usage; 3 `check` found a conflict; 75 waiting for a model's answers.
"""


def reference() -> str:
    index = [
        f"| {title.capitalize()} | {', '.join(f'[{name}](#recover-{name})' for name in group)} |"
        for title, group in GROUPS.items()
    ]
    names = [None, *(name for group in GROUPS.values() for name in group)]
    sections = [line for name in names for line in _section(build_parser(name))]
    return "\n".join([INTRODUCTION, "| Purpose | Commands |", "|---|---|", *index, *sections, ""])


def _section(parser: argparse.ArgumentParser) -> list[str]:
    """Not `format_help`, whose layout varies with the terminal and with Python's version."""
    lines = ["", f"## {parser.prog}"]
    summary, _, details = (parser.description or "").strip().partition("\n\n")
    lines += ["", summary]
    if details:
        lines += ["", "```text", details, "```"]
    if rows := [_row(action) for action in parser._actions if _is_listed(action)]:
        lines += ["", "| Argument | Meaning |", "|---|---|", *rows]
    return lines


def _is_listed(action: argparse.Action) -> bool:
    return action.dest not in ("help", "json") and action.help != argparse.SUPPRESS


def _row(action: argparse.Action) -> str:
    value = action.metavar or "|".join(map(str, action.choices or ())) or action.dest.upper()
    shape = {0: "", "?": "[{}]", "*": "[{} ...]", "+": "{} ..."}.get(action.nargs, "{}")
    name = f"{', '.join(action.option_strings)} {shape.format(value)}".strip()
    cells = (f"`{name}`", (action.help or "") % vars(action))
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(reference(), encoding="utf-8", newline="\n")
