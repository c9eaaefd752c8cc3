"""The table of sessions. Every cell is a `Text`, so that nothing from a transcript is read as markup."""

import io
from collections.abc import Sequence

from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from recovery.core.labels import short
from recovery.core.text import without_emoji
from recovery.views.results.triage import Row
from recovery.views.terminal.style import Style
from recovery.views.triage import phrases

WIDE = 100  # columns, from which each figure has a column of its own
_COLOURS = {"recover": "bold red", "discard": "bold green", "unsure": "bold yellow"}
_FIGURES = ("Risk", "Deleted in", "Model cost")


def draw_table(rows: Sequence[Row], style: Style) -> list[str]:
    several_projects = len({phrases.project(row.report) for row in rows}) > 1
    table = (_wide if style.width >= WIDE else _stacked)(rows, several_projects)
    page = io.StringIO()
    Console(
        file=page,
        width=style.width,
        height=len(rows),
        color_system="standard" if style.colour else None,
        force_jupyter=False,
    ).print(table)
    return [line.rstrip() for line in page.getvalue().rstrip().split("\n")]


def _wide(rows: Sequence[Row], with_project: bool) -> Table:
    cells = [_cells(row) for row in rows]
    names = [name for name in cells[0] if any(each[name] for each in cells)]
    table = Table(box=None, pad_edge=False, expand=True)
    for name in names:
        table.add_column(name, justify="right" if name in _FIGURES else "left", no_wrap=True)
    table.add_column("Session", ratio=1, overflow="fold")
    for row, each in zip(rows, cells, strict=True):
        table.add_row(*(each[name] for name in names), Group(_title(row), _reason(row, with_project, "dim")))
    return table


def _stacked(rows: Sequence[Row], with_project: bool) -> Table:
    table = Table.grid(padding=(1, 2, 0, 0), expand=True)
    table.add_column(no_wrap=True)
    table.add_column(ratio=1, overflow="fold")
    for row in rows:
        cells = _cells(row)
        deleted = f"deleted in {cells['Deleted in']}" if row.days_left else cells["Deleted in"] and "deletion overdue"
        facts = ", ".join(
            map(str, filter(None, (f"risk {cells['Risk']}", cells["Ending"], deleted, cells["Model cost"])))
        )
        about = Group(_title(row, f"{cells['Id']} "), _reason(row, with_project), Text(facts, "dim"))
        table.add_row(cells["Verdict"], about)
    return table


def _cells(row: Row) -> dict[str, Text]:
    report = row.report
    return {
        "Verdict": Text.assemble((report.verdict.upper(), _COLOURS[report.verdict])),
        "Id": Text(short(report.session.id)),
        "Risk": Text(f"{row.risk:.1f}"),
        "Ending": Text(phrases.ENDINGS[report.session.ending]),
        "Deleted in": Text.assemble((phrases.deleted_in(row), "bold yellow" if phrases.is_urgent(row) else "")),
        "Model cost": Text(phrases.price(row.cost)),
    }


def _title(row: Row, before: str = "") -> Text:
    return Text(before + without_emoji(phrases.title(row.report)), no_wrap=True, overflow="ellipsis")


def _reason(row: Row, with_project: bool, tone: str = "") -> Text:
    project = phrases.project(row.report) if with_project else ""
    return Text(": ".join(filter(None, (project, phrases.reason(row.report)))), tone)
