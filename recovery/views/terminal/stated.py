"""What the repository states, in the terminal and as JSON."""

from recovery.core import labels
from recovery.views.terminal.style import Style
from recovery.workspace.stated.statement import Stated


def stated_lines(stated: Stated, style: Style) -> list[str]:
    lines = style.row(labels.KINDS[stated.kind], stated.statement, margin=labels.short(stated.id))
    lines += style.row("", stated.why and f"why: {stated.why}")
    later = stated.superseded_by and f"superseded by {labels.short(stated.superseded_by)}"
    lines += style.paragraph(later, style.indent, tone="yellow")
    facts = [f"repository, {stated.where}", stated.time[:10], ", ".join(stated.files)]
    return lines + style.paragraph("; ".join(filter(None, facts)), style.indent, tone="dim")


def stated_json(stated: Stated) -> dict[str, object]:
    return stated._asdict() | {"where": stated.where, "superseded_by": stated.superseded_by or None}
