"""Find a model's quotes in the transcript. What cannot be found there is not evidence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz import fuzz

from extractors.schema import Evidence
from extractors.turns import Turn

# A few common words occur in any transcript, so they prove nothing; a near match needs more of them still.
MIN_WORDS = 3
MIN_CHARS = 20
MIN_NEAR_CHARS = 40
MIN_SIMILARITY = 90
MIN_WORD_SIMILARITY = 70

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and Han: each character counts as a word
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_ELLIPSIS = re.compile(r"\.{3}|…")
# Changing one of these barely moves the similarity, yet reverses the claim. `t` is what "n't" leaves.
_NEGATIONS = frozenset({"no", "not", "t", "never", "cannot", "without", "pas", "nicht", "不", "没", "无", "未"})

Span = tuple[int, int]


def _fold(text: str) -> str:
    """The words alone: models rarely keep case, spacing, punctuation and Markdown as they were."""
    return " ".join(word.lower() for word in _WORD.findall(text))


def _pivots(folded: str) -> list[str]:
    return [word for word in folded.split() if word in _NEGATIONS or word.isdigit()]


def _is_careless_copy(quote: str, original: str) -> bool:
    """Slips of spelling and small words pass. Another name, number or negation is another claim."""
    words = set(original.split())
    new_words = (word for word in set(quote.split()) - words if len(word) > 3)
    return (
        fuzz.ratio(quote, original) >= MIN_SIMILARITY
        and _pivots(quote) == _pivots(original)
        and all(any(fuzz.ratio(new, word) >= MIN_WORD_SIMILARITY for word in words) for new in new_words)
    )


def _parts(quote: str) -> list[str]:
    """What lies between a quote's ellipses, longest first."""
    return sorted((part.strip() for part in _ELLIPSIS.split(quote) if _fold(part)), key=len, reverse=True)


@dataclass
class _Passage:
    """A turn's text, or an unbroken stretch of its tool's output."""

    index: int
    turn: Turn
    text: str
    output_line: int | None = None
    offset: int = 0

    @cached_property
    def folded(self) -> str:
        return _fold(self.text)

    def exact(self, quote: str, _folded: str) -> Span | None:
        start = self.text.find(quote)
        return (start, start + len(quote)) if start >= 0 else None

    def same_words(self, _quote: str, folded: str) -> Span | None:
        start = f" {self.folded} ".find(f" {folded} ")
        return self._unfold(start, start + len(folded)) if start >= 0 else None

    def near(self, quote: str, folded: str) -> Span | None:
        if len(folded) < MIN_NEAR_CHARS or len(_parts(quote)) > 1:
            return None
        found = fuzz.partial_ratio_alignment(folded, self.folded, score_cutoff=MIN_SIMILARITY)
        if found is None or not self.folded[found.dest_start : found.dest_end].strip():
            return None
        start, end = self._unfold(found.dest_start, found.dest_end)
        theirs = _fold(self.text[start:end])
        # Compared again in full: a short passage aligns perfectly with a long quote that merely contains it.
        return (start, end) if _is_careless_copy(folded, theirs) else None

    def _unfold(self, start: int, end: int) -> Span:
        """The span of `text` with the whole words that `folded[start:end]` touches."""
        words = list(_WORD.finditer(self.text))
        first, last = self.folded.count(" ", 0, start + 1), self.folded.count(" ", 0, end - 1)
        return words[first].start(), words[last].end()

    def evidence(self, start: int, end: int) -> Evidence:
        line = self.output_line or self.turn.line_at(start)
        return Evidence(line=line, quote=self.text[start:end], offset=self.offset + start, file=self.turn.file or None)


@dataclass(frozen=True)
class Located:
    turn: Turn
    evidence: Evidence


class QuoteFinder:
    def __init__(self, turns: Sequence[Turn]) -> None:
        self.turns = turns
        self._passages: list[_Passage] = []
        for index, turn in enumerate(turns):
            if turn.text:
                self._passages.append(_Passage(index, turn, turn.text))
            if turn.tool:
                line = turn.tool.output_line or turn.line
                # Readers mark what they clip from an output with "…", and words across that mark were never adjacent.
                for stretch in re.finditer("[^…]+", turn.tool.output):
                    self._passages.append(_Passage(index, turn, stretch[0], line, stretch.start()))

    def locate(self, quote: str, cited: int) -> Located | None:
        """Where the transcript says `quote`, looking outwards from `turns[cited]`."""
        passages = sorted(self._passages, key=lambda passage: abs(passage.index - cited))
        if located := self._search(quote.strip(), passages, cited):
            return located
        # A quote with a gap stands on its longest part, provided that no part is made up.
        parts = _parts(quote)
        if len(parts) < 2:
            return None
        holders = [passage for passage in passages if all(_fold(part) in passage.folded for part in parts)]
        return self._search(parts[0], holders, cited)

    @staticmethod
    def _search(quote: str, passages: list[_Passage], cited: int) -> Located | None:
        folded = _fold(quote)
        if len(folded.split()) < MIN_WORDS:
            return None
        if len(folded) < MIN_CHARS:
            # People give rules in few words: "never use mocks". That counts when it is the whole cited message.
            passages = [p for p in passages if p.index == cited and p.turn.role == "user" and p.folded == folded]
        for match in (_Passage.exact, _Passage.same_words, _Passage.near):
            for passage in passages:
                if span := match(passage, quote, folded):
                    return Located(passage.turn, passage.evidence(*span))
        return None
