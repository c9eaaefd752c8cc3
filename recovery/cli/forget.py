"""Remove a session, item, passage, log entry or project from disk for good. Transcripts are never touched."""

import sys
from pathlib import Path

import click

from recovery.cli import flags, prompts
from recovery.cli.command import command
from recovery.cli.output import DONE, FAILED, print_json, print_text, warn
from recovery.core.errors import UsageError
from recovery.operations.forget.removal import Removal, allow_again, plan, plan_project
from recovery.store import tombstones
from recovery.views.terminal.upkeep import removal_json, render_removal, render_tombstones, tombstones_json


@command(__doc__)
@click.argument("id", required=False, help="an id from `recover show` or `recover search`")
@click.option("--project", type=flags.FOLDER, metavar="DIR", help="all of this project, and its future sessions")
@click.option("--yes", is_flag=True, help="do not ask before forgetting a project")
@click.option("--dry-run", is_flag=True, help="say what would go, and remove nothing")
@click.option("--allow", is_flag=True, help="let what was forgotten be stored again")
@click.option("--list", "listing", is_flag=True, help="list the ids that are forgotten")
def run(
    id: str | None, project: Path | None, yes: bool, dry_run: bool, allow: bool, listing: bool, as_json: bool
) -> int:
    flags.at_most_one({"--dry-run": dry_run, "--allow": allow, "--list": listing})
    if (id is not None) + (project is not None) + listing != 1:
        raise UsageError("Say what to forget. Give one of ID, --project DIR and --list.")
    if listing:
        return _list(as_json=as_json)
    if allow:
        return _allow(id, project, as_json=as_json)
    removal = plan_project(project) if project else plan(id or "")
    if not dry_run:
        if project and not yes and not _confirmed(removal):
            warn("Nothing was removed.")
            return FAILED
        removal.carry_out()
    if as_json:
        print_json(removal_json(removal, done=not dry_run))
    else:
        print_text(render_removal(removal, done=not dry_run))
    return DONE


def _confirmed(removal: Removal) -> bool:
    print(render_removal(removal, done=False), file=sys.stderr)
    if not prompts.can_ask():
        raise UsageError("Forgetting a project cannot be undone. Add --yes to go ahead.")
    return prompts.confirm("This cannot be undone. Forget it?")


def _allow(id: str | None, project: Path | None, *, as_json: bool) -> int:
    allowed = allow_again(id, project=project)
    if as_json:
        print_json({"allowed": allowed})
    else:
        print_text(f"Allowed again: {', '.join(allowed)}. `recover index` reads the transcripts that still exist.")
    return DONE


def _list(*, as_json: bool) -> int:
    stones = tombstones.in_force().stones
    if as_json:
        print_json(tombstones_json(stones))
    else:
        print_text(render_tombstones(stones))
    return DONE
