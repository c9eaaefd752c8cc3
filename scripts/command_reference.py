"""Write the command reference from the real commands. Usage: python scripts/command_reference.py FILE."""

import sys
from pathlib import Path

import click

from recovery.cli.catalogue import COMMANDS, EVERYDAY, GROUPS
from recovery.cli.group import DEFAULT, load

INTRODUCTION = """\
# Commands

`make docs` generates this page from the help. `recover help COMMAND` prints the same in a terminal.

Every command but `hook` takes `--json`, and then prints one JSON object on stdout. Exit status: 0 done, whatever the
verdict; 1 failed or incomplete; 2 wrong usage; 3 `check` found a conflict; 75 waiting for a model's answers.
"""


def reference() -> str:
    links = {title: [f"[{name}](#recover-{name})" for name in group] for title, group in GROUPS.items()}
    links[EVERYDAY].insert(0, "[recover](#recover)")
    index = [f"| {title} | {', '.join(group)} |" for title, group in links.items()]
    sections = [line for name in (DEFAULT, *COMMANDS) for line in _section(name)]
    return "\n".join([INTRODUCTION, "| Purpose | Commands |", "|---|---|", *index, *sections, ""])


def _section(name: str) -> list[str]:
    """Not `get_help`, whose layout varies with the terminal."""
    command = load(name)
    summary, _, details = (command.help or "").strip().partition("\n\n")
    lines = ["", f"## recover {name}".strip(), "", summary]
    if details:
        lines += ["", "```text", details, "```"]
    context = click.Context(command)
    if rows := [_row(*param.get_help_record(context)) for param in command.params if param.name != "as_json"]:
        lines += ["", "| Argument | Meaning |", "|---|---|", *rows]
    return lines


def _row(name: str, meaning: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (f"`{name}`", meaning)) + " |"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(reference(), encoding="utf-8", newline="\n")
