"""Search results in the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recovery.core import labels
from recovery.views import words
from recovery.views.terminal import excerpts
from recovery.views.terminal.items import item_in_brief, succeeded
from recovery.views.terminal.runs import run_lines

if TYPE_CHECKING:
    from recovery.search.results import SearchResult, SearchResults
    from recovery.views.terminal.style import Style

STATEMENT_LINES = 6
ALSO_LINES = 3


def render_results(results: SearchResults, style: Style) -> str:
    found = results.results
    blocks = [run_lines(result, style) or _result(result, style) for result in found]
    if results.weak:
        warning = "Nothing matches well. These are the nearest, and may be about something else."
        blocks.insert(0, style.paragraph(warning, tone="yellow"))
    if found:
        footer = f"recover show {labels.short(found[0].id)} opens the first"
        footer += " in its conversation." if found[0].session and found[0].kind != "doc" else "."
        blocks.append(
            style.paragraph(f"{footer} {excerpts.KEY}" if any(map(words.is_excerpt, found)) else footer, tone="dim")
        )
    else:
        blocks.append(
            style.paragraph(
                "Nothing matches. Try other words or fewer filters, or `recover index` to add recent sessions."
            )
        )
    blocks += [style.paragraph(note, tone="yellow") for note in results.notes]
    return "\n\n".join("\n".join(block) for block in blocks)


def _result(result: SearchResult, style: Style) -> list[str]:
    is_excerpt = words.is_excerpt(result)
    origin = [
        "excerpt" if is_excerpt else "",
        result.date[:10],
        "" if is_excerpt else result.by,
        f"session {labels.short(result.session)} {labels.source(result.evidence[0])}"
        if result.session
        else result.where or "logged",
        f"said {result.repeats + 1} times" if result.repeats else "",
        "not ratified" if words.is_logged(result) and not result.trusted else "",
        words.standing(result) if result.workspace.status == "recorded" else "",
    ]
    if result.kind == "doc":
        origin = [f"{result.transcript}:{result.evidence[0].line}", f"{result.article_type}, {result.context_type}"]
    lines = item_in_brief(result, style, labels.short(result.id), STATEMENT_LINES)
    if is_excerpt:  # its further matches are among what was said
        lines += _since(result, style)
        return lines + excerpts.remark(", ".join(filter(None, origin)), style)
    for quote in result.also:
        lines += style.row("", f'also: "{quote}"', ALSO_LINES)
    lines += _since(result, style)
    return lines + style.paragraph(", ".join(filter(None, origin)), style.indent, tone="dim")


def _since(result: SearchResult, style: Style) -> list[str]:
    """What was said of it afterwards."""
    lines = succeeded(result, result.superseded_by, style)
    if result.disputed_by:
        text = f"disputed by {labels.short(result.disputed_by)}, and holds until that is settled: see `recover link`"
        lines += style.paragraph(text, style.indent, tone="yellow")
    if result.later_talk:
        text = f"there is later talk of this: {labels.short(result.later_talk)}"
        is_excerpt = words.is_excerpt(result)
        lines += excerpts.remark(text, style) if is_excerpt else style.paragraph(text, style.indent, tone="yellow")
    return lines + style.paragraph(words.files_since(result.files_since), style.indent, tone="yellow")
