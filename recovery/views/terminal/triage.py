"""The triage report in a terminal."""

from collections.abc import Sequence

from recovery.core.labels import short
from recovery.core.text import clip, columns, pad, without_emoji
from recovery.views import triage_words as say
from recovery.views.results.triage import Row
from recovery.views.terminal.report import render_verdict
from recovery.views.terminal.style import Style, Tone

MIN_TITLE = 24
_GAP = "  "
_TONES: dict[str, Tone] = {"recover": "red", "discard": "green", "unsure": "yellow"}
_FIGURES = ("Risk", "Deleted in", "Model cost")


def render_table(rows: Sequence[Row], style: Style, model: str) -> str:
    if len(rows) == 1:
        return _alone(rows[0], style, model)
    cells = [_cells(row) for row in rows]
    widths = {
        name: max(len(name), *(columns(each[name]) for each in cells))
        for name in cells[0]
        if any(each[name] for each in cells)
    }
    room = style.width - sum(width + len(_GAP) for width in widths.values())
    several_projects = len({say.project(row.report) for row in rows}) > 1
    lines = []
    if room >= MIN_TITLE:
        lines.append(style.paint(_GAP.join([*(_fit(name, name, widths) for name in widths), "Session"]), "bold"))
    for row, each in zip(rows, cells, strict=True):
        project = say.project(row.report) if several_projects else ""
        reason = ": ".join(filter(None, (project, say.reason(row.report))))
        if room >= MIN_TITLE:
            lines += _wide(row, each, reason, widths, room, style)
        else:
            lines += _stacked(row, each, reason, style)
    lines += ["", *style.paragraph(say.tally(rows), tone="bold"), *style.paragraph(say.urgency(rows), tone="yellow")]
    lines += style.paragraph(say.bill(rows, model))
    return "\n".join(lines).lstrip("\n")


def _alone(row: Row, style: Style, model: str) -> str:
    # A deletion that is near comes as a warning, with the setting to change.
    kept = f"The agent deletes it in {say.deleted_in(row)}. " if row.days_left else ""
    return "\n".join(
        [render_verdict(row.report, style), *style.paragraph(kept + say.bill([row], model), 2, tone="dim")]
    )


def _cells(row: Row) -> dict[str, str]:
    return {
        "Verdict": row.report.verdict.upper(),
        "Id": short(row.report.session.id),
        "Risk": f"{row.risk:.1f}",
        "Ending": say.ENDINGS[row.report.session.ending],
        "Deleted in": say.deleted_in(row),
        "Model cost": say.price(row.cost),
    }


def _title(row: Row) -> str:
    return without_emoji(say.title(row.report))


def _fit(text: str, name: str, widths: dict[str, int]) -> str:
    return text.rjust(widths[name]) if name in _FIGURES else pad(text, widths[name])


def _wide(row: Row, cells: dict[str, str], reason: str, widths: dict[str, int], room: int, style: Style) -> list[str]:
    tones: dict[str, Tone] = {
        "Verdict": _TONES[row.report.verdict],
        "Deleted in": "yellow" if say.is_urgent(row) else "plain",
    }
    first = [style.paint(_fit(cells[name], name, widths), tones.get(name, "plain")) for name in widths]
    below = style.paragraph(reason, widths["Verdict"] + len(_GAP), 2, "dim")
    return [_GAP.join([*first, clip(_title(row), room)]), *below]


def _stacked(row: Row, cells: dict[str, str], reason: str, style: Style) -> list[str]:
    deleted = f"deleted in {cells['Deleted in']}" if row.days_left else cells["Deleted in"] and "deletion overdue"
    facts = filter(None, (f"risk {cells['Risk']}", cells["Ending"], deleted, cells["Model cost"]))
    verdict = pad(cells["Verdict"], 9)
    return [
        "",
        style.paint(verdict, _TONES[row.report.verdict])
        + clip(f"{cells['Id']} {_title(row)}", style.width - len(verdict)),
        *style.paragraph(reason, 2, 3),
        *style.paragraph(", ".join(facts), 2, tone="dim"),
    ]
