"""Fit lines to a token budget, giving up the least valuable first."""

from collections import Counter
from enum import IntEnum
from typing import NamedTuple

from recovery.views.markdown.handoff import CHARS_PER_TOKEN, TAG


class Worth(IntEnum):
    """The order of trimming."""

    EXCERPTS = 0
    RECALLED = 1
    NOTES = 2
    COMMITS = 3
    HANDOFF_DETAILS = 4
    DEAD_ENDS = 5
    FACTS = 6
    LOGGED_POINTS = 7
    CHANGES = 8
    TASK_STATS = 9
    HANDOFF = 10
    GIT_STATE = 11
    RATIFICATIONS = 12
    WATCHES = 13
    DEAD_SESSIONS = 14
    SEARCH_HINT = 15
    KEPT = 16  # never dropped


class RankedLine(NamedTuple):
    """A line of text, and how much it is worth keeping."""

    section: str  # its heading; empty for none
    worth: Worth
    text: str
    short: str = ""  # what a kept line shrinks to


class Fitted(NamedTuple):
    text: str
    tokens: int
    budget: int
    left_out: dict[str, int]  # lines, by what they held
    shortened: int
    over_budget: bool


def fit(opening: str, lines: list[RankedLine], budget: int) -> Fitted:
    """Among lines of one worth the last goes first. Kept lines shrink before watches or ratifications go."""
    shown, left_out, shortened = dict(enumerate(lines)), Counter[str](), 0
    order = sorted(shown, key=lambda number: (lines[number].worth, -number))
    drops = [number for number in order if lines[number].worth < Worth.KEPT]
    shrinks = [number for number in order if lines[number].short and lines[number].short != lines[number].text]
    early = sum(lines[number].worth <= Worth.FACTS for number in drops)
    steps = [*drops[:early], *shrinks, *drops[early:]]
    room, size = budget * CHARS_PER_TOKEN, sum(len(line.text) + 1 for line in lines)
    for number in steps:
        # The size is a floor that costs nothing, so a long log is not put together once a line.
        if size < room and len(_assembled(opening, shown, _note(left_out, shortened))) < room:
            break
        line = shown[number]
        size -= len(line.text) - len(line.short) + (not line.short)
        if line.short:
            shown[number], shortened = line._replace(text=line.short), shortened + 1
        else:
            del shown[number]
            left_out[line.worth.name.lower().replace("_", " ")] += 1
    text = _assembled(opening, shown, _note(left_out, shortened))
    if len(text) >= room:  # the printed newline counts too
        text = _assembled(opening, shown, f"Left out: {left_out.total()} lines." if left_out else "")
    if over := len(text) >= room:
        rest = f" Left out: all else ({left_out.total()} lines)." if left_out else ""
        kept = "active threads and logged ruled-out lines are never dropped" if shown else "nothing fits"
        text = _assembled(opening, shown, f"Over the budget of {budget} tokens: {kept}.{rest}")
    return Fitted(text, -(-len(text) // CHARS_PER_TOKEN), budget, dict(left_out), shortened, over)


def _note(left_out: Counter[str], shortened: int) -> str:
    gone = ", ".join(f"{name} ({count})" for name, count in left_out.items())
    parts = [gone and f"Left out to fit the budget: {gone}.", f"Shortened: {shortened}." if shortened else ""]
    return " ".join(filter(None, parts))


def _assembled(opening: str, shown: dict[int, RankedLine], note: str) -> str:
    parts, section = [f"<{TAG}>", opening], None
    for line in shown.values():
        if line.section != section:
            section = line.section
            parts += ["", f"## {section}"] if section else [""]
        parts.append(line.text)
    return "\n".join([*parts, *([note] if note else []), f"</{TAG}>"])
