"""Keep this project's tasks. The open todos of a session that died enter by themselves.

recover task add TEXT        recover task block ID ON_WHAT    recover task update ID [TEXT]
recover task start ID        recover task done ID             recover task list [--all]
"""

import argparse
from pathlib import Path

from recovery.cli.output import DONE, print_json, print_text, style
from recovery.core.errors import UsageError
from recovery.memory import ledger
from recovery.memory.projects.identity import project_key
from recovery.views.terminal.logged import render_tasks, stats_json, task_lines

_STATUS_AFTER = {"start": "in_progress", "block": "blocked", "done": "completed"}
# What the words after the id are.
_WORDS_ARE = {"start": "next_action", "block": "blocked_on", "done": "notes", "update": "text"}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = ("add", *_WORDS_ARE, "list")
    parser.add_argument("action", nargs="?", default="list", choices=actions, help="(default: list)")
    parser.add_argument(
        "words", nargs="*", metavar="WORDS", help="a new task's text, or a task's id (its start is enough)"
    )
    parser.add_argument("--next", dest="next_action", metavar="TEXT", help="the next action")
    parser.add_argument("--notes", metavar="TEXT", help="where the work stopped")
    parser.add_argument("--feature", metavar="NAME", help="the feature that it belongs to")
    parser.add_argument("--phase", metavar="NAME", help="its phase, such as design or testing")
    parser.add_argument("--due", metavar="DAY", help='as in 2026-03-04, "next Friday" or "in two weeks"')
    parser.add_argument("--on", dest="blocked_on", metavar="TEXT", help="what it is blocked on")
    parser.add_argument("--status", choices=ledger.STATUSES, help="its status")
    parser.add_argument("--all", action="store_true", help="list completed tasks and lapsed todos too")


def run(arguments: argparse.Namespace) -> int:
    project, action, words = project_key(Path.cwd()), arguments.action, arguments.words
    details = {name: value for name in ledger.DETAILS if (value := vars(arguments).get(name)) is not None}
    if action == "list":
        if words or details.keys() - {"feature", "phase", "status"}:
            raise UsageError("That does not narrow the list. Use --feature, --phase or --status.")
        return _list(project, details, arguments)
    if action == "add":
        task = ledger.add(project, " ".join(words), **details)
    elif not words:
        raise UsageError(f"Which task? Give its id from `recover task list`: recover task {action} ID")
    else:
        details |= {_WORDS_ARE[action]: " ".join(words[1:])} if words[1:] else {}
        details |= {"status": _STATUS_AFTER[action]} if action in _STATUS_AFTER else {}
        task = ledger.update(project, words[0], **details)
    if arguments.json:
        print_json({"task": task._asdict()})
    else:
        print_text("\n".join(task_lines(task, style())))
    return DONE


def _list(project: str, wanted: dict[str, str], arguments: argparse.Namespace) -> int:
    tasks = [task for task in ledger.tasks(project) if wanted.items() <= task._asdict().items()]
    everything = arguments.all or "status" in wanted
    shown = [task for task in tasks if everything or not (task.status == "completed" or task.lapsed)]
    stats = ledger.stats(tasks)
    if arguments.json:
        print_json({"tasks": [task._asdict() for task in ledger.in_order(shown)], "stats": stats_json(stats)})
    else:
        print_text(render_tasks(shown, len(tasks) - len(shown), stats, style()))
    return DONE
