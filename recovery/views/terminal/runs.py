"""An error or a command in the terminal, with what happened next."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recovery.core import labels
from recovery.core.text import plural

if TYPE_CHECKING:
    from recovery.search.results import SearchResult, Step
    from recovery.views.terminal.style import Style

_OUTCOMES = {
    "fixed": "It passed later in that session, after this:",
    "passed_unchanged": "It passed when run again. The session shows no change in between.",
    "not_shown_fixed": "Nothing shows that it was fixed: the command was not seen to pass again in that session.",
    "passed": "It ran without error.",
    "unknown": "The session does not show how it ended.",
}


def run_lines(result: SearchResult, style: Style, max_lines: int | None = 3) -> list[str]:
    if not (run := result.run):
        return []
    label = "Similar error" if run.similar else labels.KINDS[result.kind]
    lines = style.row(label, f"$ {run.command}", max_lines and 2, margin=labels.short(result.id))
    for text in run.output:
        lines += style.row("", text, max_lines and 2)
    said = _OUTCOMES[run.outcome]
    if run.outcome == "fixed" and not run.steps:
        said = "It passed later in that session, in another form:"
    lines += style.paragraph(said, style.indent, tone="green" if run.outcome in ("fixed", "passed") else "yellow")
    for step in run.steps:
        lines += _step(step, style, max_lines)
    if run.steps_left_out:
        more = f"and {plural(run.steps_left_out, 'more step')}: recover show {labels.short(result.id)}"
        lines += style.paragraph(more, style.indent, tone="dim")
    if run.passed and run.outcome == "fixed":
        lines += style.row("  passed", f"$ {run.passed.text}", max_lines and 2, tone="dim")
    if run.said_after:
        lines += style.row("  then said", f'"{run.said_after.text}"', max_lines, tone="dim")
    origin = [result.date, f"session {labels.short(result.session)} {labels.source(result.evidence[0])}"]
    return lines + style.paragraph(", ".join(filter(None, origin)), style.indent, tone="dim")


def _step(step: Step, style: Style, max_lines: int | None) -> list[str]:
    if step.kind == "edit":
        return style.row("  edited", step.text, max_lines, tone="dim")
    if step.kind == "command":
        ran = style.row("  failed" if step.failed else "  ran", f"$ {step.text}", max_lines and 2, tone="dim")
        return ran + style.row("", step.error, max_lines and 1)
    return style.row(f"  {style.user if step.kind == 'user' else 'agent'}", f'"{step.text}"', max_lines, tone="dim")
