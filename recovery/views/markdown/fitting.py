"""Fit lines to a token budget, so that no kind of line crowds out the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from heapq import merge
from typing import NamedTuple

from recovery.views.markdown.handoff import CHARS_PER_TOKEN, TAG


class Worth(Enum):
    """What a line holds."""

    EXCERPTS = auto()
    COMMITS = auto()
    NOTES = auto()
    HANDOFF_DETAILS = auto()
    RECALLED = auto()
    FACTS = auto()
    CHANGES = auto()
    TASK_STATS = auto()
    HANDOFF = auto()
    GIT_STATE = auto()
    DEAD_ENDS = auto()
    LOGGED_POINTS = auto()
    OPEN_QUESTIONS = auto()
    RATIFICATIONS = auto()
    WATCHES = auto()
    SEARCH_HINT = auto()
    NEARBY_POINTS = auto()
    SHARED_POINTS = auto()
    DISPUTES = auto()
    DEAD_SESSIONS = auto()
    THREADS = auto()
    RULES = auto()
    KEPT = auto()  # may shrink, and is never dropped


# When room is short, each kind keeps text in this proportion. What one does not need goes to the others.
_SHARES = dict.fromkeys(Worth, 4) | {
    **dict.fromkeys((Worth.EXCERPTS, Worth.COMMITS, Worth.NOTES), 1),
    **dict.fromkeys((Worth.HANDOFF_DETAILS, Worth.RECALLED, Worth.FACTS), 2),
    **dict.fromkeys((Worth.NEARBY_POINTS, Worth.SHARED_POINTS, Worth.DISPUTES, Worth.DEAD_SESSIONS, Worth.THREADS), 6),
    Worth.RULES: 12,
    Worth.KEPT: 100,
}


class RankedLine(NamedTuple):
    """A line of text, and how much it is worth keeping."""

    section: str  # its heading; empty for none
    worth: Worth
    text: str
    short: str = ""  # what it shrinks to before it is dropped

    @property
    def name(self) -> str:
        """The id that it starts with, if any."""
        return self.text[3:].partition("]")[0] if self.text.startswith("- [") else ""


class More(NamedTuple):
    """What a section has besides its lines."""

    unlisted: int
    how: str  # to ask for them


class Fitted(NamedTuple):
    text: str
    tokens: int
    budget: int
    left_out: dict[str, int]  # lines, by what they held
    shortened: int
    over_budget: bool


class _Step(NamedTuple):
    excess: float  # how far its kind is over its share, before the step
    number: int
    shrinks: bool


def fit(
    opening: str,
    lines: list[RankedLine],
    budget: int,
    more: Mapping[str, More] | None = None,
    unmade: Sequence[tuple[RankedLine, int]] = (),
) -> Fitted:
    """Dead ends shrink first. Then the kind that is most over its share shrinks, or loses its last line.

    `unmade` counts further lines like these, which are left out from the start.
    """
    shown, left_out, shortened = dict(enumerate(lines)), Counter[str](), set[int]()
    more = dict(more or {})

    def leave_out(line: RankedLine, count: int) -> None:
        left_out[line.worth.name.lower().replace("_", " ")] += count
        if rest := more.get(line.section):
            more[line.section] = rest._replace(unlisted=rest.unlisted + count)

    for line, count in sorted(unmade, key=lambda pair: -pair[1] / _SHARES[pair[0].worth]):
        leave_out(line, count)
    room, size = budget * CHARS_PER_TOKEN, sum(len(line.text) + 1 for line in lines)
    for _, number, shrinks in _steps(lines):
        # The size is a floor that costs nothing, so a long log is not put together once a line.
        if size < room and len(_assembled(opening, shown, more, _note(left_out, len(shortened)))) < room:
            break
        line = shown[number]
        if shrinks:
            size -= len(line.text) - len(line.short)
            shown[number] = line._replace(text=line.short)
            shortened.add(number)
            continue
        size -= len(line.text) + 1
        del shown[number]
        shortened.discard(number)
        leave_out(line, 1)
    text = _assembled(opening, shown, more, _note(left_out, len(shortened)))
    if len(text) >= room:  # the printed newline counts too
        text = _assembled(opening, shown, more, f"Left out: {left_out.total()} lines." if left_out else "")
    if over := len(text) >= room:
        text = _assembled(opening, shown, more, f"Over the budget of {budget} tokens, with all left out that can be.")
    return Fitted(text, -(-len(text) // CHARS_PER_TOKEN), budget, dict(left_out), len(shortened), over)


def _steps(lines: list[RankedLine]) -> Iterator[_Step]:
    kinds = defaultdict(list)
    for number, line in enumerate(lines):
        kinds[line.worth].append(number)
    return merge(*(_steps_of(worth, kinds[worth], lines) for worth in Worth), key=lambda step: -step.excess)


def _steps_of(worth: Worth, numbers: list[int], lines: list[RankedLine]) -> Iterator[_Step]:
    sizes = {number: len(lines[number].text) for number in reversed(numbers)}
    total = sum(sizes.values())
    for number, size in sizes.items():
        if 0 < (short := len(lines[number].short)) < size:
            yield _Step(float("inf") if worth == Worth.DEAD_ENDS else total / _SHARES[worth], number, True)
            sizes[number], total = short, total - size + short
    for number, size in sizes.items() if worth != Worth.KEPT else ():
        yield _Step(total / _SHARES[worth], number, False)
        total -= size


def _note(left_out: Counter[str], shortened: int) -> str:
    gone = ", ".join(f"{name} ({count})" for name, count in left_out.items())
    parts = [
        gone and f"Left out to fit the budget: {gone}.",
        f"Shortened: {shortened}." if shortened else "",
        gone and "`recover boot --budget N` has room for more.",
    ]
    return " ".join(filter(None, parts))


def _assembled(opening: str, shown: dict[int, RankedLine], more: Mapping[str, More], note: str) -> str:
    sections = defaultdict(list)
    for line in shown.values():
        sections[line.section].append(line.text)
    parts = [f"<{TAG}>", opening]
    for section, texts in sections.items():
        parts += ["", *([f"## {section}"] if section else []), *texts]
        if (rest := more.get(section)) and rest.unlisted:
            parts.append(f"- {rest.unlisted} more: {rest.how}")
    return "\n".join([*parts, *([note] if note else []), f"</{TAG}>"])
