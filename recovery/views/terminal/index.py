"""What `recover index` did, as text and as JSON."""

from dataclasses import fields

from recovery.core.text import plural, printable
from recovery.views.results.index import Summary

_FOLDERS_SHOWN = 10


def summary_json(summary: Summary) -> dict[str, object]:
    values = {field.name: getattr(summary, field.name) for field in fields(summary)}
    return {"found": summary.found} | values | {"waiting": [request.name for request in summary.waiting]}


def render_summary(summary: Summary) -> str:
    lines = []
    if summary.found:
        lines.append(
            f"{plural(summary.found, 'transcript')}: {summary.indexed} indexed, {summary.unchanged} unchanged, "
            f"{summary.skipped} skipped{' (--json says why)' if summary.skipped else ''}, {summary.failed} failed."
        )
    if summary.placed:
        lines.append(f"{plural(summary.placed, 'session')} from folders that are gone joined a project.")
    if summary.unplaced:
        lines += _unplaced(summary)
    if summary.rechecked:
        lines.append(f"{plural(summary.rechecked, 'session')} checked again after new commits.")
    if summary.read_by_model:
        lines.append(f"{plural(summary.read_by_model, 'session')} read by the model.")
    if summary.links:
        lines.append(f"{plural(summary.links, 'link')} made between points. `recover link` lists them.")
    if summary.rebuilt:
        lines.append("The search index was rebuilt.")
    if summary.unread and not summary.waiting:
        lines.append(
            f"No model has read {plural(summary.unread, 'session')} that may hold something. Next: ask your agent to "
            '"catch up on this project", or run `recover setup` to choose who reads.'
        )
    return "\n".join(lines) or "No transcript was found. `recover doctor` shows where recover looks."


def _unplaced(summary: Summary) -> list[str]:
    folders = summary.unplaced_folders
    return [
        f"{plural(summary.unplaced, 'session')} from folders that are gone could not be placed. "
        "To place them, put their project's folder for PROJECT:",
        *(
            f"  {printable(each['command'])}  # {plural(each['sessions'], 'session')}"
            for each in folders[:_FOLDERS_SHOWN]
        ),
        *([f"  and {len(folders) - _FOLDERS_SHOWN} more (--json lists them)"] if len(folders) > _FOLDERS_SHOWN else []),
    ]
