"""The templates of every generated page. Stored text stays text: it opens no heading, tag, link or image."""

from collections.abc import Iterable

from recovery.core.generated import header
from recovery.core.labels import short
from recovery.core.markdown import inline, paragraph

# Transcript readers skip from the header to here.
_END = "<!-- recover:end -->"


def item_line(
    text: str,
    identifier: str = "",
    date: str = "",
    source: str = "",
    *,
    label: str = "",
    details: Iterable[tuple[str, str]] = (),
) -> str:
    """A bullet that traces to its item, and under it each (label, text) of `details` that has text. All is escaped."""
    trace = ", ".join(filter(None, (source, date[:10], identifier and f"`{short(identifier)}`")))
    body = f"{text} ({trace})" if trace else text
    # Escaped as one string, so that a stray backtick cannot pair with a later one.
    lines = [f"- {paragraph(f'{label}: {body}' if label else body)}"]
    return "\n".join(lines + [f"  - {paragraph(f'{name}: {value}')}" for name, value in details if value])


def section(title: str, lines: Iterable[str], *, level: int = 2) -> str:
    """Empty if there are no lines. The title is escaped; the lines are Markdown already."""
    body = "\n".join(filter(None, lines))
    return f"{'#' * level} {inline(title)}\n\n{body}" if body else ""


def blocks(parts: Iterable[str]) -> str:
    """Paragraphs and sections with blank lines between them."""
    return "\n\n".join(filter(None, parts))


def page(title: str, *parts: str) -> str:
    """A whole page under its header. The title is escaped; the parts are Markdown already, and may be empty."""
    body = blocks([f"# {inline(title)}", *parts, _END]) + "\n"
    return f"{header(body)}\n{body}"
