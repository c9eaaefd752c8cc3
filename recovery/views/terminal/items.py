"""One item in the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recovery.core import labels
from recovery.core.text import clip, one_line
from recovery.views import words
from recovery.views.terminal import excerpts

if TYPE_CHECKING:
    from extractors.schema import Item
    from recovery.views.terminal.style import Style


def item_in_brief(item: Item, style: Style, margin: str, max_lines: int = 2) -> list[str]:
    if words.is_excerpt(item):
        return excerpts.quotation(item, style, margin)
    reasons = words.reasons(item)
    # With no line for its reason, a statement probably holds it, and at its end.
    lines = style.row(_label(item), item.statement, max_lines + (0 if "why" in dict(reasons) else 2), margin=margin)
    for label, text in reasons:
        lines += style.row("", f"{label}: {text}", 2 if label == "why" else 1)
    if item.workspace.conflict:
        lines += style.row("", f"but {item.workspace.conflict} says otherwise", 1)
    return lines


def item_in_full(item: Item, style: Style, successor: str | None = None) -> list[str]:
    if words.is_excerpt(item):
        return _excerpt_in_full(item, style, successor)
    lines = style.row(_label(item), item.statement, margin=labels.short(item.id)) + succeeded(item, successor, style)
    for label, text in words.reasons(item):
        lines += style.row("", f"{label}: {text}")
    for evidence in item.evidence:
        if one_line(evidence.quote) != one_line(item.statement):
            lines += style.paragraph(f'{labels.source(evidence)}: "{evidence.quote}"', style.indent, tone="dim")
    facts = [f"{item.by}, {labels.source(item.evidence[0])}", item.review, ", ".join(item.files), words.standing(item)]
    return lines + style.paragraph(_with_passage(facts, item, style), style.indent, tone="dim")


def _excerpt_in_full(item: Item, style: Style, successor: str | None) -> list[str]:
    origin = ", ".join(filter(None, ("excerpt", item.date, labels.start(item))))
    facts = _with_passage([origin, item.review, words.standing(item)], item, style)
    quotation = excerpts.quotation(item, style, labels.short(item.id))
    return quotation + succeeded(item, successor, style) + excerpts.remark(facts, style)


def _with_passage(facts: list[str | None], item: Item, style: Style) -> str:
    passage = f': "{clip(item.workspace.passage, 2 * style.width)}"' if item.workspace.passage else ""
    return "; ".join(filter(None, facts)) + passage


def succeeded(item: Item, successor: str | None, style: Style) -> list[str]:
    if not successor:
        return []
    if words.is_excerpt(item):
        return excerpts.remark(f"superseded by {labels.short(successor)}", style)
    how = "closed: answered" if item.kind == "open_question" else "superseded"
    return style.paragraph(f"{how} by {labels.short(successor)}", style.indent, tone="yellow")


def render_reviewed(item: Item, style: Style) -> str:
    """What `confirm`, `correct` and `dismiss` print."""
    heading = review_heading(str(item.review), item.id, style)
    return "\n".join([*heading, *item_in_brief(item, style, labels.short(item.id))])


def review_heading(review: str, target: str, style: Style) -> list[str]:
    undo = f" To undo: recover confirm {labels.short(target)}" if review == "dismissed" else ""
    return style.paragraph(f"{review.title()}.{undo}", tone="bold")


def _label(item: Item) -> str:
    return "Deferred" if item.deferred else labels.KINDS[item.kind]
