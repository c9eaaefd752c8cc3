"""What a starting session is told, within its agent's limit."""

from recovery.continuity.boot.brief import Brief
from recovery.views.markdown.brief import DEFAULT_BUDGET, brief_lines, opening_line, safe
from recovery.views.markdown.brief_points import unlisted
from recovery.views.markdown.fitting import RankedLine, fit
from recovery.views.markdown.handoff import CHARS_PER_TOKEN, TAG

_LOGGING = (
    "In this project a decision is logged when it is made, before acting on it: "
    '`recover log decision "WHAT" --why "WHY" --by agent`.'
)
_RESTORED = "The conversation was just compacted. The lines under each Kept heading are exact."
_CUT = "Cut to fit: {} more lines. `recover boot`, `recover log` and `recover task list` have the rest."


def render_start(brief: Brief, kept: list[RankedLine], max_bytes: int) -> str:
    """With a keep-list, the rest of the brief gets only the room that is left."""
    opening, lines, budget = [opening_line(brief), _LOGGING], brief_lines(brief), DEFAULT_BUDGET
    more = unlisted(brief)
    if kept:
        opening.append(_RESTORED)
        said = {_name(line) for line in kept} - {""}
        rest = [line for line in lines if line.section != "Git" and _name(line) not in said]
        lines = [line._replace(text=safe(line.text), short=safe(line.short)) for line in kept]
        lines += rest
        budget = max_bytes // CHARS_PER_TOKEN
    text = fit("\n".join(opening), lines, budget, more).text
    if len(text.encode()) > max_bytes:  # in some scripts a character takes three bytes
        text = fit("\n".join(opening), lines, budget * min(len(text), max_bytes) // len(text.encode()), more).text
    return _cut(text, max_bytes)


def _name(line: RankedLine) -> str:
    return line.text.partition("]")[0] if line.text.startswith("- [") else ""


def _cut(text: str, max_bytes: int) -> str:
    """Whole lines only, and the frame still closes."""
    if len(text.encode()) <= max_bytes:
        return text
    lines, shown = text.split("\n")[:-1], []
    room = max_bytes - len(f"{_CUT.format(len(lines))}\n</{TAG}>")
    for line in lines:
        if (size := len(line.encode()) + 1) <= room:
            shown.append(line)
            room -= size
    return "\n".join([*shown, _CUT.format(len(lines) - len(shown)), f"</{TAG}>"])
