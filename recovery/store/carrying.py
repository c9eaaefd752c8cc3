"""Finds the turns that one transcript of a session has and another lacks, so that a rewritten transcript erases none.

A lost turn keeps its line, and gets the `file` "earlier version N", since its line now holds something else.
"""

from bisect import bisect_right
from dataclasses import replace

from extractors.schema import Evidence
from extractors.turns import Turn

MARKER = "[forgotten]"  # what stands in a turn for words that were erased
_EARLIER = "earlier version "
_END_CHARS = 60  # a turn is still there if its start and its end are
_TELLING_CHARS = 20  # a shorter text is said more than once


def is_earlier(file: str | None) -> bool:
    return bool(file and file.startswith(_EARLIER))


def was_rewritten(old: list[Turn], new: list[Turn]) -> bool:
    """Whether a line may have held other words, in these two transcripts of a session or before them."""
    return any(is_earlier(turn.file) for turn in (*old, *new)) or (bool(old) and Comparison(old, new).rewritten)


class Comparison:
    """The `old` turns held against the `new`."""

    def __init__(self, old: list[Turn], new: list[Turn]) -> None:
        self._old, self._new = old, new
        self._by_words: dict[str, list[Turn]] = {}
        self._by_line: dict[int, list[Turn]] = {}
        for turn in new:
            self._by_words.setdefault(_words(turn), []).append(turn)
            self._by_line.setdefault(0 if turn.file else turn.line, []).append(turn)
        self._all_words = "\0".join(self._by_words)
        own = [turn for turn in old if not turn.file and _words(turn)]
        lost = [turn for turn in own if not self._is_there(turn)]
        changed = [turn for turn in lost if MARKER not in _words(turn)]
        self.rewritten = bool(changed) and self._has_other_lines(own, changed)
        self._lost = {id(turn) for turn in lost if self.rewritten}
        self._version = f"{_EARLIER}{len({turn.file for turn in (*old, *new) if is_earlier(turn.file)}) + 1}"
        files = {turn.file for turn in new if not is_earlier(turn.file)}
        elsewhere = (turn for turn in old if turn.file and turn.file not in files and _words(turn))
        self._lost |= {id(turn) for turn in elsewhere if not self._is_there(turn)}

    @property
    def loses(self) -> bool:
        return bool(self._lost)

    def turns(self) -> list[Turn]:
        """The new turns with the lost ones: a subagent's where they stood, and the others first."""
        first: list[Turn] = []
        after: dict[int, list[Turn]] = {}
        own = [(turn.line, index) for index, turn in enumerate(self._new) if not turn.file]
        line = 0
        for turn in self._old:
            line = line if turn.file else turn.line
            if id(turn) in self._lost:
                passed = 0 if self.rewritten or is_earlier(turn.file) else bisect_right(own, (line, len(self._new)))
                place = after.setdefault(own[passed - 1][1], []) if passed else first
                place.append(replace(turn, file=turn.file or self._version))
        return first + [each for index, turn in enumerate(self._new) for each in (turn, *after.get(index, ()))]

    def is_lost(self, quote: Evidence) -> bool:
        return id(self._turn_of(quote)) in self._lost

    def moved(self, quote: Evidence) -> Evidence:
        """A quote of the old turns, where it stands among `turns`."""
        if quote.file or not self.rewritten:
            return quote
        if not self.is_lost(quote):
            same = self._by_words.get(_words(turn), []) if (turn := self._turn_of(quote)) else []
            if holder := next((each for each in (*same, *self._new) if quote.quote in each.text), None):
                offset = holder.text.index(quote.quote)
                place = {"line": holder.line_at(offset), "offset": offset, "file": holder.file or None}
                return quote.model_copy(update=place)
        return quote.model_copy(update={"file": self._version})

    def last_shared_line(self, up_to: int) -> int:
        """The last line of the new turns before the first that the old ones did not have by their line `up_to`."""
        seen = {_words(turn) for turn in self._old if turn.line <= up_to}
        line = 0
        for turn in (turn for turn in self._new if not turn.file and _words(turn)):
            if _words(turn) not in seen:
                break
            line = turn.line_at(len(turn.text))
        return line

    def _turn_of(self, quote: Evidence) -> Turn | None:
        same_file = (turn for turn in self._old if turn.file == (quote.file or ""))
        there = [
            turn
            for turn in same_file
            if turn.line <= quote.line <= turn.line_at(len(turn.text))
            or (turn.tool and turn.tool.output_line == quote.line)
        ]
        return next((turn for turn in there if quote.quote in turn.text), there[0] if there else None)

    def _is_there(self, turn: Turn) -> bool:
        words = _words(turn)
        if words in self._by_words:
            return True
        # Another release's reader may word a call differently, or take a wrapper off a text.
        for other in () if turn.file else self._by_line.get(turn.line, ()):
            if turn.tool and other.tool and (turn.tool.name, turn.time) == (other.tool.name, other.time):
                return True
            if other.text and turn.time == other.time and (other.text in turn.text or turn.text in other.text):
                return True
        ends = words[:_END_CHARS], words[-_END_CHARS:]
        return len(words) >= _TELLING_CHARS and all(end in self._all_words for end in ends)

    def _has_other_lines(self, own: list[Turn], lost: list[Turn]) -> bool:
        """A reader that leaves a turn out moves no other, and puts nothing else on its line. A rewrite does either."""
        telling = (turn for turn in own if len(turn.text) >= _TELLING_CHARS and _words(turn) in self._by_words)
        kept = [any(other.line == turn.line for other in self._by_words[_words(turn)]) for turn in telling]
        if not kept or not all(kept):
            return not self._is_start_of_old()
        known = {_words(turn) for turn in own}
        return any(
            other.role == turn.role and _words(other) not in known and not _is_alike(turn, other)
            for turn in lost
            for other in self._by_line.get(turn.line, ())
        )

    def _is_start_of_old(self) -> bool:
        """Whether the new turns are merely a shorter copy."""
        had = {(turn.line, _words(turn)) for turn in self._old}
        return all((turn.line, _words(turn)) in had for turn in self._new if not turn.file)


def _words(turn: Turn) -> str:
    return f"{turn.tool.name} {turn.tool.target}" if turn.tool else "" if turn.role == "event" else turn.text


def _is_alike(one: Turn, other: Turn) -> bool:
    """Whether they are one record, read or redacted in two ways."""
    mine, theirs = set(_words(one).split()), set(_words(other).split())
    return bool(one.time) and one.time == other.time and 2 * len(mine & theirs) > min(len(mine), len(theirs))
