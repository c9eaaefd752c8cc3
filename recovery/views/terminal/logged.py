"""Log entries and tasks, in the terminal and as JSON."""

from recovery.core import labels
from recovery.memory.ledger import Stats, Task, in_order
from recovery.memory.logbook import Entry
from recovery.views.terminal.style import Style

_STATUSES = {"in_progress": "In progress", "pending": "Pending", "blocked": "Blocked", "completed": "Completed"}


def entry_json(entry: Entry) -> dict[str, object]:
    return entry._asdict() | {"log_file": str(entry.log_file)}


def stats_json(stats: Stats) -> dict[str, object]:
    return stats._asdict() | {"next": [task.id for task in stats.next]}


def entry_lines(entry: Entry, style: Style) -> list[str]:
    name = labels.short(entry.id)
    lines = style.row(labels.KINDS[entry.kind], entry.text, margin=name)
    lines += style.row("", entry.why and f"why: {entry.why}")
    if entry.superseded_by:
        how = "closed: answered" if entry.kind == "open_question" else "superseded"
        lines += style.paragraph(f"{how} by {labels.short(entry.superseded_by)}", style.indent, tone="yellow")
    if entry.pending:
        lines += style.paragraph(f"awaits ratification: recover confirm {name}", style.indent, tone="yellow")
    facts = [entry.time[:10], entry.by, entry.review, *entry.files]
    return lines + style.paragraph(", ".join(filter(None, facts)), style.indent, tone="dim")


def render_added(entry: Entry, replaced: list[Entry], style: Style) -> str:
    lines = [*style.paragraph("Logged.", tone="bold"), *entry_lines(entry, style)]
    for old in replaced:
        title = f"It replaces this. If both stand: recover confirm {labels.short(old.id)}"
        lines += style.section("Once ratified, it replaces this." if entry.pending else title, entry_lines(old, style))
    return "\n".join(lines)


def render_entries(entries: list[Entry], style: Style) -> str:
    lines = [line for entry in entries for line in entry_lines(entry, style)]
    return "\n".join(lines or style.paragraph('Nothing is logged here. Add an entry: recover log decision "TEXT"'))


def task_lines(task: Task, style: Style) -> list[str]:
    lines = style.row(_STATUSES[task.status], task.text, margin=labels.short(task.id))
    for label, text in (("on", task.blocked_on), ("next", task.next_action), ("notes", task.notes)):
        lines += style.row("", text and f"{label}: {text}")
    facts = [
        task.feature and f"feature {task.feature}",
        task.phase and f"phase {task.phase}",
        task.due and f"due {task.due}",
        task.session and f"left open by session {labels.short(task.session)}",
        f"stale since it was last touched on {task.touched[:10] or 'an unknown day'}" if task.stale else "",
    ]
    return lines + style.paragraph(", ".join(filter(None, facts)), style.indent, tone="dim")


def render_tasks(shown: list[Task], hidden: int, stats: Stats, style: Style) -> str:
    if not shown and not hidden:
        return "\n".join(style.paragraph('There are no tasks here. Add one: recover task add "TEXT"'))
    lines = [line for task in in_order(shown) for line in task_lines(task, style)]
    counts = [f"{count} {_STATUSES[status].lower()}" for status, count in stats.counts.items() if count]
    summary = [
        f"{', '.join(counts)}: {stats.share_done:.0%} done." if counts else "No task is open.",
        f"Next: {', '.join(labels.short(task.id) for task in stats.next)}." if stats.next else "",
        f"--all shows {hidden} more, completed or lapsed." if hidden else "",
    ]
    return "\n".join([*lines, *([""] if lines else []), *style.paragraph(" ".join(summary))])
