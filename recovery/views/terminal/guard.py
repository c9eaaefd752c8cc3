"""What `recover check` found."""

from typing import Any

from recovery.continuity.guard.conflicts import Checked, Conflict
from recovery.continuity.guard.rules import Rule
from recovery.core import labels
from recovery.core.text import plural
from recovery.views.terminal.style import Style

MAX_PLACES = 5


def render_check(checked: Checked, style: Style) -> str:
    subject = "the proposal" if checked.lines is None else plural(checked.lines, "added line")
    if not checked.rules:
        return "\n".join(style.paragraph("This project has no standing rules yet. Add one with `recover log`."))
    if not checked.conflicts:
        return "\n".join(style.paragraph(f"No conflict found between {subject} and {plural(checked.rules, 'rule')}."))
    by_rule: dict[Rule, list[Conflict]] = {}
    for conflict in checked.conflicts:
        by_rule.setdefault(conflict.rule, []).append(conflict)
    lines = [f"{style.paint('CONFLICT', 'red')}  with {plural(len(by_rule), 'standing rule')}"]
    for rule, found in by_rule.items():
        lines += ["", *style.row(labels.KINDS[rule.kind], rule.statement, 4, margin=labels.short(rule.id))]
        lines += style.row("Why", rule.why, 3)
        lines += style.row("Rejected", "; ".join(rule.rejected), 3)
        lines += style.row("Source", ", ".join(filter(None, (rule.source, rule.date))))
        for each in found[:MAX_PLACES]:
            label, place = ("Added", f"{each.file}:{each.line}: ") if each.file else ("Proposed", "")
            lines += style.row(label, place + each.text, 3, tone="yellow")
        if len(found) > MAX_PLACES:
            lines += style.row("", f"and {plural(len(found) - MAX_PLACES, 'more line')}; --json lists them")
    first = labels.short(next(iter(by_rule)).id)
    return "\n".join([*lines, "", *style.paragraph(f"If a rule no longer holds: recover dismiss {first}")])


def check_as_json(checked: Checked) -> dict[str, Any]:
    found = [
        {**each.rule._asdict(), "text": each.text, "file": each.file or None, "line": each.line or None}
        for each in checked.conflicts
    ]
    return {"conflicts": found, "rules": checked.rules, "lines": checked.lines}
