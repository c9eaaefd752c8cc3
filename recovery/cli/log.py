"""Write down a decision, a dead end, a constraint, an open question, a note, a watch or a fact. With no text, list them.

recover log decision "Keep prices in SQLite instead of Redis" --why "the kiosks run offline"
recover log watch "If the disk fills, prune the receipts"

The next session sees them in `recover boot`. `recover check` guards decisions, dead ends and constraints.
"""

import os
from pathlib import Path

import click

from recovery.cli import flags
from recovery.cli.command import command
from recovery.cli.output import DONE, print_json, print_text, style
from recovery.core.errors import UsageError
from recovery.core.repository import toplevel
from recovery.memory import logbook
from recovery.memory.projects.identity import project_key
from recovery.views.terminal.logged import entry_json, render_added, render_entries


def _respell(kind: str) -> str:
    """The views write "Ruled out" and "ruled-out", so people type those."""
    return kind.lower().replace("-", "_").replace(" ", "_")


@command(__doc__)
@click.argument(
    "kind",
    required=False,
    type=flags.LooseChoice(logbook.KINDS, _respell),
    metavar="[KIND]",
    help=", ".join(logbook.KINDS),
)
@click.argument("text", nargs=-1, help="the point, in one sentence that stands alone")
@click.option("--why", default="", metavar="TEXT", help="its reason")
@click.option("--by", type=click.Choice(logbook.AUTHORS), help="an agent's decision awaits `confirm` (default: user)")
@click.option(
    "--file", "files", type=flags.PATH_AS_TYPED, multiple=True, metavar="PATH", help="a file it concerns; repeatable"
)
@click.option("--replaces", default="", metavar="ID", help="the entry that it reverses, updates or answers")
def run(
    kind: str | None,
    text: tuple[str, ...],
    why: str,
    by: str | None,
    files: tuple[str, ...],
    replaces: str,
    as_json: bool,
) -> int:
    project = project_key(Path.cwd())
    if not (kind and text):
        if why or by or files or replaces:
            raise UsageError('The text is missing. Give it after the kind: recover log decision "TEXT"')
        return _list(project, kind, as_json=as_json)
    entry = logbook.add(
        project, kind, " ".join(text), why=why, by=by or "user", files=map(_from_root, files), replaces=replaces
    )
    if as_json:
        print_json({"entry": entry_json(entry)})
    else:
        replaced = logbook.named(project, entry.replaces) if entry.replaces else []
        print_text(render_added(entry, replaced, style()))
    return DONE


def _list(project: str, kind: str | None, *, as_json: bool) -> int:
    entries = [entry for entry in logbook.replay(project).entries if kind in (None, entry.kind)]
    if as_json:
        print_json({"entries": [entry_json(entry) for entry in entries]})
    else:
        print_text(render_entries(entries, style()))
    return DONE


def _from_root(name: str) -> str:
    """As the repository names it, so that it means the same from any folder and any clone."""
    here = Path.cwd()
    root = toplevel(here) or here
    path = Path(os.path.realpath(name))
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
