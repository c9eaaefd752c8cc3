"""What `confirm`, `correct` and `dismiss` share."""

import click

from extractors.schema import Item
from recovery.cli.flags import Decorator
from recovery.cli.output import DONE, print_json, print_text, style
from recovery.core.labels import short
from recovery.memory.ledger import Task
from recovery.memory.link_log import Link
from recovery.memory.logbook import Entry
from recovery.operations.linking import with_sides
from recovery.operations.review import Amended, Notice
from recovery.views.terminal.items import render_reviewed, review_heading
from recovery.views.terminal.links import link_json, link_lines
from recovery.views.terminal.logged import entry_json, entry_lines, task_lines

id_argument: Decorator = click.argument(
    "id", help="the id of an item, a log entry, a task, a link or a line of the brief; its start is enough"
)


def finish(target: Amended, review: str, *, as_json: bool) -> int:
    if not isinstance(target, Item):
        _show(target, as_json, review_heading(review, target.id, style()))
    elif as_json:
        print_json({"item": target.model_dump(mode="json", exclude={"workspace"})})
    else:
        print_text(render_reviewed(target, style()))
    return DONE


def _show(target: Entry | Task | Notice | Link, as_json: bool, heading: list[str]) -> None:
    if isinstance(target, Entry):
        shown, lines = {"entry": entry_json(target)}, entry_lines(target, style())
    elif isinstance(target, Task):
        shown, lines = {"task": target._asdict()}, task_lines(target, style())
    elif isinstance(target, Link):
        link = with_sides(target)
        shown, lines = {"link": link_json(link)}, link_lines(link, style())
    else:
        text = f"{target.text} (in the brief only: nothing is deleted, and items and tasks stay)"
        shown, lines = {"notice": target._asdict()}, style().row("Notice", text, margin=short(target.id))
    if as_json:
        print_json(shown)
    else:
        print_text("\n".join(heading + lines))
