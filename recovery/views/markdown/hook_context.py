"""What a starting session is told, within its agent's limit."""

from recovery.continuity.boot.brief import Brief, Older
from recovery.views.markdown.brief import DEFAULT_BUDGET, brief_lines, opening_line, safe, unmade
from recovery.views.markdown.brief_points import unlisted
from recovery.views.markdown.fitting import RankedLine, Worth, fit
from recovery.views.markdown.handoff import CHARS_PER_TOKEN, TAG

_LOGGING = (
    "In this project a decision is logged when it is made, before acting on it: "
    '`recover log decision "WHAT" --why "WHY" --by agent`.'
)
_RESTORED = "The conversation was just compacted. The lines under each Kept heading are exact."
_CUT = "Cut to fit: {} more lines. `recover boot`, `recover log` and `recover task list` have the rest."


def render_start(brief: Brief, kept: list[RankedLine], max_bytes: int, older: Older) -> str:
    """With a keep-list, the rest of the brief gets only the room that is left."""
    opening, lines, budget = [opening_line(brief), _LOGGING], brief_lines(brief), DEFAULT_BUDGET
    more = unlisted(brief)
    if kept:
        opening.append(_RESTORED)
        said = {line.name for line in kept} - {""}
        rest = [line for line in lines if line.section != "Git" and line.name not in said]
        lines = [line._replace(text=safe(line.text), short=safe(line.short)) for line in kept]
        lines += rest
        budget = max_bytes // CHARS_PER_TOKEN
    beyond = unmade([line for line in lines if line.worth != Worth.KEPT], older)
    text = fit("\n".join(opening), lines, budget, more, beyond).text
    if len(text.encode()) > max_bytes:  # in some scripts a character takes three bytes
        text = fit(
            "\n".join(opening), lines, budget * min(len(text), max_bytes) // len(text.encode()), more, beyond
        ).text
    return _cut(text, max_bytes, sum(count for _, count in unmade(kept, older)))


def _cut(text: str, max_bytes: int, unmade_lines: int) -> str:
    """Whole lines only, and the frame still closes."""
    if len(text.encode()) <= max_bytes:
        return text
    lines, shown = text.split("\n")[:-1], []
    room = max_bytes - len(f"{_CUT.format(len(lines) + unmade_lines)}\n</{TAG}>")
    for line in lines:
        if (size := len(line.encode()) + 1) <= room:
            shown.append(line)
            room -= size
    return "\n".join([*shown, _CUT.format(len(lines) + unmade_lines - len(shown)), f"</{TAG}>"])
