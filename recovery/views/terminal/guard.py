"""What `recover check` found."""

from typing import Any

from recovery.continuity.guard.checking import Checked
from recovery.continuity.guard.conflicts import Conflict
from recovery.continuity.guard.rules import Rule
from recovery.core import labels
from recovery.core.text import plural
from recovery.views.terminal.style import Style

MAX_PLACES = 5
MAX_RELATED = 5


def render_check(checked: Checked, style: Style) -> str:
    related, steps = [], _caveats(checked)
    for each in checked.related[:MAX_RELATED]:
        related += _statement(each.rule, style) + style.row("", f"near {each.file}:{each.line}" if each.file else "")
    if (more := len(checked.related) - MAX_RELATED) > 0:
        related += style.row("", f"and {more} further off; --json lists them")
    if checked.conflicts:
        steps.append(f"If a rule no longer holds: recover dismiss {labels.short(checked.conflicts[0].rule.id)}")
    elif checked.rules and not checked.judged_by and (checked.lines != 0 or related):
        steps.append(
            "No model judged this, so a conflict in other words would pass. "
            "To have one judge, add --model M (such as claude-cli), or set check_model."
        )
    return _joined(_verdict(checked, style) + style.section("Related, for you to judge", related), steps, style)


def render_for_judging(checked: Checked, style: Style) -> str:
    """For an agent, which is itself the model that judges."""
    related, steps = [], _caveats(checked)
    for each in checked.related:
        related += _rule(each.rule, style) + style.row("Near", f"{each.file}:{each.line}" if each.file else "")
    if related:
        steps.append(
            "No model has judged these. For each, ask whether it would still hold once the change is made. "
            "If one would not, quote it and the offending words to the user before you go on."
        )
    return _joined(_verdict(checked, style) + style.section("Nearest points, for you to judge", related), steps, style)


def check_as_json(checked: Checked) -> dict[str, Any]:
    return checked._asdict() | {
        "conflicts": list(map(_as_json, checked.conflicts)),
        "related": list(map(_as_json, checked.related)),
        "reasons": dict(checked.reasons),
        "complete": checked.complete,
    }


def _as_json(found: Conflict) -> dict[str, Any]:
    place = {"file": found.file or None, "line": found.line or None, "removed": found.removed}
    return {**found.rule._asdict(), "text": found.text, **place}


def _verdict(checked: Checked, style: Style) -> list[str]:
    subject = "the proposal" if checked.lines is None else plural(checked.lines, "added line")
    between = f"between {subject} and {plural(checked.rules, 'rule')}"
    if checked.conflicts:
        return _conflicts(checked, style)
    if not checked.complete:
        cause = f"{checked.judged_by} did not judge all of it" if checked.problems else "Not every rule was read"
        return style.paragraph(f"INCOMPLETE  {cause}, so there may be a conflict.")
    if not checked.rules:
        step = "" if checked.unread else " Add one with `recover log`."
        return style.paragraph(f"Nothing was checked: this project has no standing rules yet.{step}")
    if checked.judged_by:
        return style.paragraph(f"No conflict found {between}. {checked.judged_by} judged the nearest of them.")
    return style.paragraph(f"No clear conflict {between}.")


def _conflicts(checked: Checked, style: Style) -> list[str]:
    by_rule: dict[Rule, list[Conflict]] = {}
    for conflict in checked.conflicts:
        by_rule.setdefault(conflict.rule, []).append(conflict)
    lines = [f"{style.paint('CONFLICT', 'red')}  with {plural(len(by_rule), 'standing rule')}"]
    for rule, found in by_rule.items():
        lines += ["", *_rule(rule, style)]
        lines += style.row("Said", f'"{rule.quote}"' if rule.quote and rule.quote != rule.statement else "", 3)
        for each in found[:MAX_PLACES]:
            label = "Removed" if each.removed else "Added" if each.file else "Proposed"
            place = f"{each.file}:{each.line}: " if each.file else ""
            lines += style.row(label, place + each.text, 3, tone="yellow")
        if len(found) > MAX_PLACES:
            lines += style.row("", f"and {plural(len(found) - MAX_PLACES, 'more line')}; --json lists them")
        if reason := checked.reasons.get(rule.id):
            lines += style.row("Judged", f"{reason} ({checked.judged_by})", 4)
    return lines


def _statement(rule: Rule, style: Style) -> list[str]:
    return style.row(labels.KINDS[rule.kind], rule.statement, 4, margin=labels.short(rule.id))


def _rule(rule: Rule, style: Style) -> list[str]:
    return [
        *_statement(rule, style),
        *style.row("Why", rule.why, 3),
        *style.row("Rejected", "; ".join(rule.rejected), 3),
        *style.row("Source", ", ".join(filter(None, (rule.source, rule.date)))),
    ]


def _caveats(checked: Checked) -> list[str]:
    unread = (
        f"No model has read {plural(checked.unread, 'session')}, so any rules there were not checked. "
        'Ask your agent to "catch up on this project", or run `recover setup` to choose who reads.'
    )
    return [*checked.damage, *checked.notes, *([unread] if checked.unread else [])]


def _joined(lines: list[str], steps: list[str], style: Style) -> str:
    closing = [line for step in steps for line in style.paragraph(step)]
    return "\n".join([*lines, "", *closing] if closing else lines)
