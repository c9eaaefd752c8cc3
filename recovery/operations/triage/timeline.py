"""The shape of a session, and where in it each item was said. Small enough to keep for thousands of sessions."""

from collections.abc import Iterable, Sequence

from extractors.schema import Evidence, Item
from extractors.turns import Turn
from recovery.core.cutting import around
from recovery.views.results.triage import Setting, Spoken, Stretch, Timeline

STRETCHES = 90
CONTEXT_CHARS = 140
NEIGHBOUR_CHARS = 220
_ALOUD = ("user", "agent", "plan")
_REASONING = ("user", "agent", "thinking", "plan")


def trace(turns: Sequence[Turn], items: Sequence[Item]) -> Timeline:
    count = min(STRETCHES, len(turns))
    groups = [turns[len(turns) * index // count : len(turns) * (index + 1) // count] for index in range(count)]
    stretches, line = [], 1
    for group in groups:
        line = next((turn.line for turn in group if not turn.file), line)  # a subagent's file has its own lines
        words = sum(len(turn.text.split()) for turn in group if turn.role in _REASONING)
        failed = [turn.tool.target or turn.tool.name for turn in group if turn.tool and turn.tool.outcome == "failed"]
        stretches.append(Stretch(line, words, len(failed), failed[0] if failed else ""))
    placed = [(index, turn) for index, group in enumerate(groups) for turn in group]
    return Timeline(stretches, [[_setting(evidence, placed) for evidence in item.evidence] for item in items])


def _setting(evidence: Evidence, placed: list[tuple[int, Turn]]) -> Setting:
    quote, file = evidence.quote, evidence.file or ""
    holders = [at for at, (_, turn) in enumerate(placed) if turn.file == file and quote in _words(turn)]
    if not holders:
        return Setting()

    def start_in(turn: Turn) -> int:
        return evidence.offset if _words(turn).startswith(quote, evidence.offset) else _words(turn).index(quote)

    def distance(at: int) -> tuple[int, int]:
        turn = placed[at][1]
        return abs(turn.line_at(start_in(turn)) - evidence.line), abs(start_in(turn) - evidence.offset)

    at = min(holders, key=distance)
    stretch, turn = placed[at]
    start = start_in(turn)
    own = Spoken(turn.role, evidence.line, around(_words(turn), start, start + len(quote), CONTEXT_CHARS))
    before = _neighbour(turn, reversed(placed[:at]), last_words=True)
    if turn.asked:
        before = Spoken("agent", turn.line, around(turn.asked, 0, 0, NEIGHBOUR_CHARS))
    return Setting(stretch, own, before, _neighbour(turn, placed[at + 1 :], last_words=False))


def _words(turn: Turn) -> str:
    return f"{turn.tool.target}\n{turn.tool.output}" if turn.tool else turn.text


def _neighbour(turn: Turn, others: Iterable[tuple[int, Turn]], *, last_words: bool) -> Spoken | None:
    """The first of `others` that was said aloud in the same thread. A rewound branch is no part of the one that stands."""
    for _, other in others:
        if (
            other.role in _ALOUD
            and other.file == turn.file
            and other.abandoned <= turn.abandoned
            and other.text.strip()
        ):
            edge = len(other.text) if last_words else 0
            return Spoken(other.role, other.line, around(other.text, edge, edge, NEIGHBOUR_CHARS))
    return None
