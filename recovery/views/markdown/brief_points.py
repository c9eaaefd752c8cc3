"""The sections of the brief that state what stands: logged entries first, then the sessions' points."""

import re
from collections.abc import Iterator

from recovery.continuity.boot.brief import Brief
from recovery.continuity.boot.drawing import HERE
from recovery.core.labels import author, short
from recovery.core.text import clip, prose
from recovery.memory.logbook import Entry
from recovery.memory.points import DEAD_END, DECISION, OPEN, USERS_RULE, Point
from recovery.views.markdown.fitting import More, RankedLine, Worth

WIDTH, WHY_WIDTH, DEAD_END_WIDTH = 400, 240, 160

_TITLES = {
    USERS_RULE: "The user's rules",
    HERE: "On this branch and its changed files",
    OPEN: "Still open",
    DEAD_END: "Ruled out",
    DECISION: "Decisions and notes",
}
_HOW_TO_ASK = {
    USERS_RULE: '`recover check "PLAN"` holds a plan against them all',
    OPEN: "`recover journal` lists them. An old one may be finished",
    DEAD_END: '`recover check "PLAN"` holds a plan against them all',
    DECISION: 'ask `recover why "QUESTION"`',
}
_SHARED, MOST_SHARED = "Shared in the repository", 12
_DISPUTED = "Disputed: the rule stands until the user decides (`recover confirm ID` retires it, `dismiss` keeps it)"
_LABELS = {"decision": "Decision", "constraint": "Constraint", "open_question": "Open", "ruled_out": "Ruled out"}
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")


def rules(brief: Brief) -> Iterator[RankedLine]:
    title = _TITLES[USERS_RULE]
    yield from (logged(title, Worth.RULES, entry) for entry in brief.standing if entry.is_users_rule)
    yield from (_recalled(title, Worth.RULES, point) for point in _part(brief, USERS_RULE))
    for each in brief.disputes:
        rule, against = (clip(prose(text), WIDTH) for text in (each.rule, each.against))
        text = f"- [{short(each.link)}] Rule: {rule} | Against it ({each.by}, {each.date}): {against}"
        yield RankedLine(_DISPUTED, Worth.DISPUTES, text)


def teams(brief: Brief) -> Iterator[RankedLine]:
    for each in brief.shared[:MOST_SHARED]:
        source = ", ".join(filter(None, ("repository", each.time[:10])))
        yield _line(_SHARED, Worth.SHARED_POINTS, each.id, f"{_LABELS[each.kind]}: {each.statement}", each.why, source)


def nearby(brief: Brief) -> Iterator[RankedLine]:
    for point in _part(brief, HERE):
        yield _recalled(_TITLES[HERE], Worth.NEARBY_POINTS, point, labelled=True)


def still_open(brief: Brief) -> Iterator[RankedLine]:
    title, worth = _TITLES[OPEN], Worth.OPEN_QUESTIONS
    yield from (logged(title, worth, entry) for entry in brief.standing if entry.kind == "open_question")
    yield from (_recalled(title, worth, point) for point in _part(brief, OPEN))


def ruled_out(brief: Brief) -> Iterator[RankedLine]:
    yield from (logged(_TITLES[DEAD_END], Worth.DEAD_ENDS, entry) for entry in brief.ruled_out)
    yield from (_recalled(_TITLES[DEAD_END], Worth.DEAD_ENDS, point) for point in _part(brief, DEAD_END))


def decided(brief: Brief) -> Iterator[RankedLine]:
    title = _TITLES[DECISION]
    for entry in brief.standing:
        if not entry.is_users_rule and entry.kind != "open_question":
            worth = Worth.NOTES if entry.kind == "note" else Worth.LOGGED_POINTS
            yield logged(title, worth, entry, label=f"{entry.kind.capitalize()}: ")
    yield from (_recalled(title, Worth.RECALLED, point, labelled=True) for point in _part(brief, DECISION))


def unlisted(brief: Brief) -> dict[str, More]:
    counts = {part.name: part.more for part in brief.parts}
    shared = More(max(len(brief.shared) - MOST_SHARED, 0), _HOW_TO_ASK[DECISION])
    return {_TITLES[name]: More(counts.get(name, 0), how) for name, how in _HOW_TO_ASK.items()} | {_SHARED: shared}


def logged(title: str, worth: Worth, entry: Entry, label: str = "") -> RankedLine:
    return _line(title, worth, entry.id, label + entry.text, entry.why, entry.time[:10])


def _recalled(title: str, worth: Worth, point: Point, *, labelled: bool = False) -> RankedLine:
    label = "Put off: " if point["deferred"] else f"{_LABELS[point['kind']]}: " if labelled else ""
    why = "" if point["why_is_guess"] else prose(point["why"])
    repeats = f"said {point['repeats'] + 1} times" if point["repeats"] else ""
    by = author(point["by"], point["review"])
    source = ", ".join(filter(None, (by, point["date"], repeats, point["disputed_by"] and "disputed")))
    return _line(title, worth, point["id"], label + prose(point["statement"]), why, source)


def _line(title: str, worth: Worth, key: str, statement: str, why: str, source: str) -> RankedLine:
    """It shrinks by its reason. Only a dead end loses words too, since half a rule is another rule."""
    start = f"- [{short(key)}] {clip(statement, WIDTH)}"
    is_new = why.casefold().rstrip(".") not in statement.casefold()
    reason = f" | Why: {_whole_sentences(why, WHY_WIDTH)}" if is_new else ""
    shorter = (
        f"- [{short(key)}] {clip(statement, DEAD_END_WIDTH)}" if worth == Worth.DEAD_ENDS else f"{start} ({source})"
    )
    return RankedLine(title, worth, f"{start}{reason} ({source})", shorter)


def _whole_sentences(text: str, width: int) -> str:
    ends = [found.start() for found in _SENTENCE_END.finditer(text, 0, width + 2)]
    return clip(text[: ends[-1]] if len(text) > width and ends else text, width)


def _part(brief: Brief, name: str) -> list[Point]:
    ids = {key for part in brief.parts if part.name == name for key in part.ids}
    return [point for point in brief.recalled if point["id"] in ids]
