"""What `recover index` did, as text and as JSON."""

from dataclasses import fields

from recovery.core.text import plural
from recovery.views.results.index import Summary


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
    if summary.rechecked:
        lines.append(f"{plural(summary.rechecked, 'session')} checked again after new commits.")
    if summary.read_by_model:
        lines.append(f"{plural(summary.read_by_model, 'session')} read by the model.")
    if summary.rebuilt:
        lines.append("The search index was rebuilt.")
    return "\n".join(lines) or "No transcript was found. `recover doctor` shows where recover looks."
