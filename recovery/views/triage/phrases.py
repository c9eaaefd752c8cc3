"""The phrases that every form of the triage report shares."""

import re
from collections import Counter
from collections.abc import Sequence

from recovery.core.text import one_line, plural, printable, prose
from recovery.store.report import Report
from recovery.transcripts.discovery.retention import WARNING_DAYS
from recovery.views.results.triage import Cost, Row, total_cost

ENDINGS = {"finished": "finished", "interrupted": "cut off", "awaiting_user": "waiting"}
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]+\)")


def title(report: Report) -> str:
    return _LINK.sub(r"\1", prose(report.session.title or report.state.goal)) or "(no title)"


def project(report: Report) -> str:
    return one_line(report.project.name if report.project else re.split(r"[/\\]", report.session.cwd.rstrip("/\\"))[-1])


def reason(report: Report) -> str:
    return one_line(report.reason if report.complete else f"(incomplete) {report.reason}")


def deleted_in(row: Row) -> str:
    if row.days_left is None:
        return ""
    return plural(max(round(row.days_left), 1), "day") if row.days_left else "overdue"


def is_urgent(row: Row) -> bool:
    return row.report.verdict != "discard" and row.days_left is not None and row.days_left < WARNING_DAYS


def price(cost: Cost | None) -> str:
    if cost is None:
        return ""
    if cost.dollars is not None:
        return "<$0.01" if 0 < cost.dollars < 0.005 else f"${cost.dollars:,.2f}"
    return f"{cost.tokens / 1e6:.1f}M tokens" if cost.tokens >= 999_500 else f"{cost.tokens / 1e3:.0f}k tokens"


def commands(rows: Sequence[Row]) -> tuple[str, list[str]]:
    """A lead, and the commands for the sessions that `recover ID` would not find."""
    which = "it" if len(rows) == 1 else "one, in the table's order"
    lead = f"An id does not find a file outside the agents' folders. To recover {which}:"
    return lead, [printable(row.command) for row in rows if row.elsewhere]


def tally(rows: Sequence[Row]) -> str:
    counts = Counter(row.report.verdict for row in rows)
    verdicts = f"{counts['recover']} to recover, {counts['unsure']} unsure, {counts['discard']} to discard"
    return f"{plural(len(rows), 'session')}: {verdicts}."


def urgency(rows: Sequence[Row]) -> str:
    if not (count := sum(map(is_urgent, rows))):
        return ""
    doomed = f"{plural(count, 'transcript')} not to discard"
    return f"{doomed} will be deleted within {WARNING_DAYS} days. Run `recover index` first."


def bill(rows: Sequence[Row], model: str) -> str:
    if not (cost := total_cost(rows)):
        return ""
    which = "it" if len(rows) == 1 else f"the {plural(sum(bool(row.cost) for row in rows), 'session')} not to discard"
    if model == "offline":
        return f"Reading {which} with a model would take about {price(cost)} (--model gives the price)."
    unknown = " Its price is not known." if cost.dollars is None else ""
    return f"Reading {which} with {one_line(model)} would cost about {price(cost)}.{unknown}"
