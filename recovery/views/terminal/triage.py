"""The triage report in a terminal."""

from collections.abc import Sequence

from recovery.views.results.triage import Row
from recovery.views.terminal.report import render_verdict
from recovery.views.terminal.style import Style
from recovery.views.triage import phrases


def render_table(rows: Sequence[Row], style: Style, model: str) -> str:
    if len(rows) == 1:
        return _alone(rows[0], style, model)
    from recovery.views.terminal.triage_table import draw_table  # rich is slow to import, and one row needs none

    lines = draw_table(rows, style)
    lines += [
        *_commands(rows, style),
        "",
        *style.paragraph(phrases.tally(rows), tone="bold"),
        *style.paragraph(phrases.urgency(rows), tone="yellow"),
    ]
    lines += style.paragraph(phrases.bill(rows, model))
    return "\n".join(lines)


def _commands(rows: Sequence[Row], style: Style) -> list[str]:
    """They are not wrapped, so that they can be copied."""
    lead, commands = phrases.commands(rows)
    return ["", *style.paragraph(lead, tone="dim"), *(f"  {each}" for each in commands)] if commands else []


def _alone(row: Row, style: Style, model: str) -> str:
    # A deletion that is near comes as a warning, with the setting to change.
    kept = f"The agent deletes it in {phrases.deleted_in(row)}. " if row.days_left else ""
    details = style.paragraph(kept + phrases.bill([row], model), 2, tone="dim")
    return "\n".join([render_verdict(row.report, style), *details, *_commands([row], style)])
