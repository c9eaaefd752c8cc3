"""Write down a decision, a dead end, a constraint, an open question, a note, a watch or a fact. With no text, list them.

recover log decision "Keep prices in SQLite instead of Redis" --why "the kiosks run offline"
recover log watch "If the disk fills, prune the receipts"

The next session sees them in `recover boot`. `recover check` guards decisions, dead ends and constraints.
"""

import argparse
import os
from pathlib import Path

from recovery.cli.output import DONE, print_json, print_text, style
from recovery.core.errors import UsageError
from recovery.memory import logbook
from recovery.memory.projects.identity import checkout_root, project_key
from recovery.views.terminal.logged import entry_json, render_added, render_entries


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "kind", nargs="?", metavar="KIND", type=_kind, choices=logbook.KINDS, help=", ".join(logbook.KINDS)
    )
    parser.add_argument("text", nargs="*", metavar="TEXT", help="the point, in one sentence that stands alone")
    parser.add_argument("--why", default="", metavar="TEXT", help="its reason")
    parser.add_argument("--by", choices=logbook.AUTHORS, help="an agent's decision awaits `confirm` (default: user)")
    parser.add_argument("--file", action="append", default=[], metavar="PATH", help="a file it concerns; repeatable")
    parser.add_argument("--replaces", default="", metavar="ID", help="the entry that it reverses, updates or answers")


def run(arguments: argparse.Namespace) -> int:
    project = project_key(Path.cwd())
    if not arguments.text:
        return _list(project, arguments)
    entry = logbook.add(
        project,
        arguments.kind,
        " ".join(arguments.text),
        why=arguments.why,
        by=arguments.by or "user",
        files=map(_from_root, arguments.file),
        replaces=arguments.replaces,
    )
    if arguments.json:
        print_json({"entry": entry_json(entry)})
    else:
        replaced = [old for old in logbook.replay(project).entries if old.id in entry.replaces]
        print_text(render_added(entry, replaced, style()))
    return DONE


def _kind(word: str) -> str:
    """The views write "Ruled out" and "ruled-out", so people type those."""
    spelled = word.lower().replace("-", "_").replace(" ", "_")
    return spelled if spelled in logbook.KINDS else word


def _list(project: str, arguments: argparse.Namespace) -> int:
    if arguments.why or arguments.by or arguments.file or arguments.replaces:
        raise UsageError('The text is missing. Give it after the kind: recover log decision "TEXT"')
    entries = [entry for entry in logbook.replay(project).entries if arguments.kind in (None, entry.kind)]
    if arguments.json:
        print_json({"entries": [entry_json(entry) for entry in entries]})
    else:
        print_text(render_entries(entries, style()))
    return DONE


def _from_root(name: str) -> str:
    """As the repository names it, so that it means the same from any folder and any clone."""
    here = Path.cwd()
    root = checkout_root(here) or here
    path = Path(os.path.realpath(name))
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
