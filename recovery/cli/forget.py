"""Remove a session, item, passage, log entry or project from disk for good. Transcripts are never touched."""

import argparse
import sys
from pathlib import Path

from recovery.cli.output import DONE, FAILED, print_json, print_text, warn
from recovery.core.errors import UsageError
from recovery.operations.forget import removal as forgetting
from recovery.store import tombstones
from recovery.views.terminal.upkeep import render_removal, render_tombstones


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="an id from `recover show` or `recover search`")
    parser.add_argument("--project", type=Path, metavar="DIR", help="all of this project, and its future sessions")
    parser.add_argument("--yes", action="store_true", help="do not ask before forgetting a project")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--dry-run", action="store_true", help="say what would go, and remove nothing")
    instead.add_argument("--allow", action="store_true", help="let what was forgotten be stored again")
    instead.add_argument("--list", action="store_true", help="list the ids that are forgotten")


def run(arguments: argparse.Namespace) -> int:
    if (arguments.id is not None) + (arguments.project is not None) + arguments.list != 1:
        raise UsageError("Say what to forget. Give one of ID, --project DIR and --list.")
    if arguments.list:
        return _list(as_json=arguments.json)
    if arguments.allow:
        return _allow(arguments)
    removal = forgetting.plan_project(arguments.project) if arguments.project else forgetting.plan(arguments.id)
    if not arguments.dry_run:
        if arguments.project and not arguments.yes and not _confirmed(removal):
            warn("Nothing was removed.")
            return FAILED
        removal.carry_out()
    if arguments.json:
        stone = removal.tombstone
        parts = {"sessions": stone.sessions, "items": removal.items, "entries": stone.entries, "notes": removal.notes}
        print_json({"forgotten": not arguments.dry_run, "kind": removal.kind, "id": stone.target, **parts})
    else:
        print_text(render_removal(removal, done=not arguments.dry_run))
    return DONE


def _confirmed(removal: forgetting.Removal) -> bool:
    print(render_removal(removal, done=False), file=sys.stderr)
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise UsageError("Forgetting a project cannot be undone. Add --yes to go ahead.")
    print("This cannot be undone. Forget it? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _allow(arguments: argparse.Namespace) -> int:
    allowed = forgetting.allow_again(arguments.id, project=arguments.project)
    if arguments.json:
        print_json({"allowed": allowed})
    else:
        print_text(f"Allowed again: {', '.join(allowed)}. `recover index` reads the transcripts that still exist.")
    return DONE


def _list(*, as_json: bool) -> int:
    stones = tombstones.in_force().stones
    if as_json:
        listed = [{"id": stone.target, "time": entry.time, "sessions": stone.sessions} for entry, stone in stones]
        print_json({"forgotten": listed})
    else:
        print_text(render_tombstones(stones))
    return DONE
