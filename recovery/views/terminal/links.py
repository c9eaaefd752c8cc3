"""Links between points, in the terminal and as JSON."""

from recovery.core.labels import short
from recovery.views.results.links import ShownLink
from recovery.views.terminal.style import Style

_LABELS = {"replaces": "Replaced", "answers": "Answered", "done": "Done", "repeats": "Repeated"}


def render_links(links: list[ShownLink], style: Style) -> str:
    blocks = ("\n".join(link_lines(each, style)) for each in links)
    return (
        "\n\n".join(blocks) or "No points are linked yet. A model links them as it reads, and so does `recover link`."
    )


def link_lines(shown: ShownLink, style: Style) -> list[str]:
    link, later, earlier = shown
    disputed = link.disputed and link.review != "dismissed"
    lines = style.paragraph(f"{'Dispute' if disputed else _LABELS[link.relation]}  {short(link.id)}", tone="bold")
    for side, quote in ((earlier, link.earlier_quote), (later, link.later_quote)):
        lines += style.row(side.time[:10] or "undated", f"{side.statement} ({side.by})", margin=short(side.id))
        lines += style.paragraph(f'"{quote}"' if quote != side.statement else "", style.indent, tone="dim")
    made = f"Linked by {'you' if link.by == 'user' else link.by}{f', {link.review}' if link.review else ''}. {link.why}"
    lines += style.paragraph(made, 2, tone="dim")
    settle = f"Your rule stays. `recover confirm {short(link.id)}` retires it; `recover dismiss {short(link.id)}` ends the dispute."
    return lines + style.paragraph(settle if disputed else "", 2, tone="yellow")


def link_json(shown: ShownLink) -> dict[str, object]:
    return shown.link._asdict() | {
        "later_statement": shown.later.statement,
        "earlier_statement": shown.earlier.statement,
    }
