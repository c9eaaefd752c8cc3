"""Keep this project's tasks. The open todos of a session that died enter by themselves.

recover task add TEXT        recover task block ID ON_WHAT    recover task update ID [TEXT]
recover task start ID        recover task done ID             recover task list [--all]
"""

from pathlib import Path

import click

from recovery.cli.command import command
from recovery.cli.output import DONE, print_json, print_text, style
from recovery.core.errors import UsageError
from recovery.memory import ledger
from recovery.memory.projects.identity import project_key
from recovery.operations.tasks import list_tasks
from recovery.views.terminal.logged import render_tasks, stats_json, task_lines

_STATUS_AFTER = {"start": "in_progress", "block": "blocked", "done": "completed"}
# What the words after the id are.
_WORDS_ARE = {"start": "next_action", "block": "blocked_on", "done": "notes", "update": "text"}


@command(__doc__)
@click.argument("action", type=click.Choice(["add", *_WORDS_ARE, "list"]), default="list", help="(default: list)")
@click.argument("words", nargs=-1, help="a new task's text, or a task's id (its start is enough)")
@click.option("--next", "next_action", metavar="TEXT", help="the next action")
@click.option("--notes", metavar="TEXT", help="where the work stopped")
@click.option("--feature", metavar="NAME", help="the feature that it belongs to")
@click.option("--phase", metavar="NAME", help="its phase, such as design or testing")
@click.option("--due", metavar="DAY", help='as in 2026-03-04, "next Friday" or "in two weeks"')
@click.option("--on", "blocked_on", metavar="TEXT", help="what it is blocked on")
@click.option("--status", type=click.Choice(ledger.STATUSES), help="its status")
@click.option("--all", "everything", is_flag=True, help="list completed tasks and lapsed todos too")
def run(action: str, words: tuple[str, ...], everything: bool, as_json: bool, **given: str | None) -> int:
    project = project_key(Path.cwd())
    details = {name: value for name, value in given.items() if value is not None}
    if action == "list":
        if words or details.keys() - {"feature", "phase", "status"}:
            raise UsageError("That does not narrow the list. Use --feature, --phase or --status.")
        return _list(project, details, everything=everything, as_json=as_json)
    if action == "add":
        task = ledger.add(project, " ".join(words), **details)
    elif not words:
        raise UsageError(f"Which task? Give its id from `recover task list`: recover task {action} ID")
    else:
        details |= {_WORDS_ARE[action]: " ".join(words[1:])} if words[1:] else {}
        details |= {"status": _STATUS_AFTER[action]} if action in _STATUS_AFTER else {}
        task = ledger.update(project, words[0], **details)
    if as_json:
        print_json({"task": task._asdict()})
    else:
        print_text("\n".join(task_lines(task, style())))
    return DONE


def _list(project: str, wanted: dict[str, str], *, everything: bool, as_json: bool) -> int:
    shown, hidden, stats = list_tasks(project, wanted, everything=everything)
    if as_json:
        print_json({"tasks": [task._asdict() for task in ledger.in_order(shown)], "stats": stats_json(stats)})
    else:
        print_text(render_tasks(shown, hidden, stats, style()))
    return DONE
