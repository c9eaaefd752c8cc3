"""The triage report for other programs: JSON, Markdown and CSV."""

import csv
import io
import re
import textwrap
from collections.abc import Sequence
from dataclasses import asdict

from recovery.core import markdown
from recovery.core.labels import short
from recovery.core.text import clip, one_line
from recovery.views.markdown import templates
from recovery.views.results.triage import Row, total_cost
from recovery.views.triage import phrases

TITLE_WIDTH = 80
# Also after a semicolon, where spreadsheets in much of Europe start a new cell.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[-=+@＝＋－＠])")


def as_json(rows: Sequence[Row]) -> dict[str, object]:
    sessions = [
        row.report.model_dump(mode="json")
        | {
            "risk": round(row.risk, 3),
            "days_left": _rounded(row.days_left, 2),
            "estimate": row.cost and asdict(row.cost),
        }
        for row in rows
    ]
    total = total_cost(rows)
    return {"sessions": sessions, "estimate": total and asdict(total)}


def as_markdown(rows: Sequence[Row], model: str) -> str:
    table = [
        "| Verdict | Id | Risk | Session | Project | Reason | Ending | Deleted in | Model cost |",
        "|---|---|--:|---|---|---|---|--:|--:|",
    ]
    for row in rows:
        report = row.report
        cells = (
            *(report.verdict, short(report.session.id), f"{row.risk:.1f}", clip(phrases.title(report), TITLE_WIDTH)),
            *(phrases.project(report), phrases.reason(report), phrases.ENDINGS[report.session.ending]),
            *(phrases.deleted_in(row), phrases.price(row.cost)),
        )
        table.append("| " + " | ".join(markdown.inline(cell).replace("|", r"\|") for cell in cells) + " |")
    summary = map(markdown.paragraph, (phrases.tally(rows), phrases.urgency(rows), phrases.bill(rows, model)))
    lead, commands = phrases.commands(rows)
    # Indented, since a path could close a fence.
    recovering = [lead, textwrap.indent("\n".join(commands), "    ")] if commands else []
    return templates.blocks(["# Triage", *summary, *recovering, "\n".join(table)])


def as_csv(rows: Sequence[Row]) -> str:
    """Of one row or more."""
    records = [_record(row) for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, records[0], lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows({name: _inert(value) for name, value in record.items()} for record in records)
    return text.getvalue()


def _record(row: Row) -> dict[str, object]:
    report, session = row.report, row.report.session
    return {
        "id": session.id,
        "verdict": report.verdict,
        "risk": round(row.risk, 3),
        "reason": phrases.reason(report),
        "at_risk": sum(item.at_risk for item in report.items),
        "items": len(report.items),
        "ending": session.ending,
        "ending_detail": session.ending_detail,
        "ended": session.ended,
        "days_left": _rounded(row.days_left, 2),
        "input_tokens": row.cost and row.cost.input_tokens,
        "output_tokens": row.cost and row.cost.output_tokens,
        "dollars": row.cost and _rounded(row.cost.dollars, 4),
        "agent": session.agent,
        "project": phrases.project(report),
        "title": phrases.title(report),
        "transcript": session.transcript,
        "excerpts": sum(not item.trusted for item in report.items),
    }


def _inert(value: object) -> object:
    return _FORMULA.sub(r"\1'", one_line(value)) if isinstance(value, str) else value


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)
