"""Sessions to choose between."""

from datetime import datetime

from recovery.core import labels
from recovery.core.text import clip
from recovery.store.report import Report
from recovery.views import words
from recovery.views.terminal.style import Style


def render_choices(reports: list[Report], style: Style) -> str:
    lines = style.paragraph("Several sessions fit. The likeliest is first.", tone="bold")
    for number, report in enumerate(reports, 1):
        lines += ["", f"{style.paint(str(number), 'cyan')}  {clip(_label(report, style.width), style.width - 3)}"]
        lines += style.paragraph(words.ending(report.session), 3, 2, "dim")
    return "\n".join([*lines, ""])


def render_other(report: Report) -> str:
    return f"Also fits: {_label(report, 50)} ({report.session.agent}, {report.session.ending.replace('_', ' ')})"


def _label(report: Report, width: int) -> str:
    try:
        when = datetime.fromisoformat(report.session.ended).astimezone().strftime("%b %d %H:%M")
    except (ValueError, OverflowError, OSError):
        when = ""
    title = clip(report.session.title or report.state.goal, width)
    return ", ".join(filter(None, [labels.short(report.session.id), when, title and f'"{title}"']))
