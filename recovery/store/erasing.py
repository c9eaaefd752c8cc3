"""Take a forgotten quote out of a record, knowing only where it stood."""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from pydantic import BaseModel, NonNegativeInt

from extractors.schema import Evidence, Item, Reading
from extractors.turns import ToolCall, Turn
from recovery.core.ids import digest
from recovery.core.options import DEFAULT_THRESHOLD
from recovery.store.carrying import MARKER, was_rewritten
from recovery.store.record import Record
from recovery.store.rewording import OUR_FIELDS, reworded, reworded_json
from recovery.workspace.risk import judge

ECHO_WORDS = 6  # this many words in a row repeat a quote, however it was clipped or wrapped
ECHO_CHARS = 12  # a shorter quote, such as "yes", goes only from where it stood

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")  # Chinese and Japanese count by the character
_SPARED = OUR_FIELDS | {"session", "native_id", "parent_id", "transcript", "resume_command", "cwd", "root", "file"}


class Cut(BaseModel):
    session: str
    format: str  # a digest, like `file`: a user's redaction pattern must not change either
    file: str
    line: int
    place: NonNegativeInt  # which of the texts on that line
    start: NonNegativeInt
    length: NonNegativeInt
    fingerprint: str  # finds the quote again when a new reader or redaction rule moves it


class _Place(NamedTuple):
    holder: Turn | ToolCall
    name: str

    @property
    def text(self) -> str:
        return str(getattr(self.holder, self.name))


def cuts_for(record: Record, quote: Evidence) -> list[Cut]:
    """Where a quote stands. If it is no longer there word for word, all that its line holds."""
    file = digest(quote.file or "")
    texts = [place.text for place in _places(record.turns, file, quote.line)]
    spans = [
        (number, quote.offset if text.startswith(quote.quote, quote.offset) else text.index(quote.quote), quote.quote)
        for number, text in enumerate(texts)
        if quote.quote in text
    ] or [(number, 0, text) for number, text in enumerate(texts) if text]
    return [
        Cut(
            session=record.id,
            format=digest(record.report.session.format),
            file=file,
            line=quote.line,
            place=number,
            start=start,
            length=len(words),
            fingerprint=digest(record.id, words),
        )
        for number, start, words in spans
    ]


class Eraser:
    """One session's cuts, held against one version of its record. Erasing twice changes nothing more."""

    def __init__(self, record: Record, cuts: list[Cut], stored: Record | None = None) -> None:
        self._rewritten = was_rewritten(stored.turns if stored else [], record.turns)
        self._record = replace(record, turns=deepcopy(record.turns))
        self._cut_holders: set[int] = set()
        self._echoes: dict[int, set[tuple[str, ...]]] = {}  # runs of words, by their length
        for cut in cuts:
            self._apply(cut)

    def record(self) -> Record:
        report = self._record.report
        items = [self._without_erased_quotes(item) for item in report.items if not self.touches(item)]
        if items != report.items:
            verdict, reason = judge(items, report.problems + report.doubts, DEFAULT_THRESHOLD)
            report = report.model_copy(update={"items": items, "verdict": verdict, "reason": reason})
        if report.reading:  # a model's account of the session may paraphrase any part of it
            settled = [item for item in report.reading.settled if not self.touches(item)]
            report = report.model_copy(update={"reading": Reading(settled=settled)})
        return reworded(replace(self._record, report=report), self._without_echoes, _SPARED)

    def lost(self) -> set[str]:
        """The ids of the points that go."""
        return {item.id for item in self._record.report.points if self.touches(item)}

    def touches(self, item: Item) -> bool:
        """Whether an item rests on forgotten words. A model may paraphrase any quote; offline, it is the first."""
        sources = item.evidence[:1] if self._record.report.extractor == "offline" else item.evidence
        return any(map(self._is_erased, sources))

    def _without_erased_quotes(self, item: Item) -> Item:
        return item.model_copy(update={"evidence": [each for each in item.evidence if not self._is_erased(each)]})

    def json(self, value: Any) -> Any:
        return reworded_json(value, self._without_echoes, _SPARED)

    def _is_erased(self, evidence: Evidence) -> bool:
        if self._without_echoes(evidence.quote) != evidence.quote:
            return True
        places = _places(self._record.turns, digest(evidence.file or ""), evidence.line)
        was_cut = any(id(place.holder) in self._cut_holders for place in places)
        return was_cut and not any(evidence.quote in place.text for place in places)

    def _apply(self, cut: Cut) -> None:
        candidates: Iterator[tuple[_Place, int]]
        if cut.format == digest(self._record.report.session.format):
            places = _places(self._record.turns, cut.file, cut.line)
            # Failing all else it goes where it was made, unless that line now holds another turn.
            regardless = [] if self._rewritten else [(place, cut.start) for place in places[cut.place : cut.place + 1]]
            candidates = chain(_located(cut, places, self._record.turns), regardless)
        else:  # another tool's copy of the session, with lines of its own
            candidates = _by_fingerprint(cut, [_Place(turn, "text") for turn in self._record.turns])
        if not (found := next(candidates, None)):
            return  # a shorter copy of the transcript
        place, start = found
        words = place.text[start : start + cut.length]
        setattr(place.holder, place.name, _blanked(place.text, start, start + cut.length))
        self._cut_holders.add(id(place.holder))
        for part in words.split(MARKER):
            if len(part.strip()) >= ECHO_CHARS and (run := [word.casefold() for word in _WORD.findall(part)]):
                size = min(len(run), ECHO_WORDS)
                self._echoes.setdefault(size, set()).update(_runs(run, size))

    def _without_echoes(self, text: str) -> str:
        if not self._echoes:
            return text
        matches = list(_WORD.finditer(text))
        words = [match[0].casefold() for match in matches]
        hits = sorted(
            (at, at + size)
            for size, echoes in self._echoes.items()
            for at, run in enumerate(_runs(words, size))
            if run in echoes
        )
        spans: list[tuple[int, int]] = []
        for first, end in hits:
            if spans and first <= spans[-1][1]:
                spans[-1] = spans[-1][0], max(end, spans[-1][1])
            else:
                spans.append((first, end))
        for first, end in spans:
            text = _blanked(text, matches[first].start(), matches[end - 1].end())
        return text


def _runs(words: list[str], size: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[skip:] for skip in range(size)), strict=False)


def _places(turns: list[Turn], file: str, line: int) -> list[_Place]:
    """The texts that come from one line of a transcript."""
    places = []
    for turn in turns:
        here = turn.line <= line <= turn.line_at(len(turn.text)) or (turn.tool and turn.tool.output_line == line)
        if here and digest(turn.file) == file:
            places += [_Place(turn, "text"), _Place(turn, "asked")]
            places += [_Place(turn.tool, "target"), _Place(turn.tool, "output")] if turn.tool else []
    return places


def _located(cut: Cut, places: list[_Place], turns: list[Turn]) -> Iterator[tuple[_Place, int]]:
    """Where a cut belongs, best first: where it was made, and wherever its words or its blank now are."""
    original = places[cut.place : cut.place + 1]
    yield from _at_its_start(cut, original)
    yield from _by_fingerprint(cut, places)
    if cut.length >= ECHO_CHARS:  # a transcript that was rewritten has its turns on other lines
        yield from _at_its_start(
            cut, [_Place(turn, "text") for turn in turns if len(turn.text) >= cut.start + cut.length]
        )
    for place in original:
        if MARKER in place.text:  # the blank itself moves when a secret before it is redacted
            for start in range(len(place.text) - cut.length + 1):
                there = place.text[start : start + cut.length]
                if MARKER in there and there == _blanked(there, 0, len(there)):
                    yield place, start


def _at_its_start(cut: Cut, places: list[_Place]) -> Iterator[tuple[_Place, int]]:
    """The places that have the cut's words where it starts, and then those that have its blank there."""
    there = [(place, place.text[cut.start : cut.start + cut.length]) for place in places]
    yield from ((place, cut.start) for place, text in there if digest(cut.session, text) == cut.fingerprint)
    yield from ((place, cut.start) for place, text in there if text and text == _blanked(text, 0, len(text)))


def _by_fingerprint(cut: Cut, places: list[_Place]) -> Iterator[tuple[_Place, int]]:
    for place in places:
        text = place.text
        for start in range(len(text) - cut.length + 1):
            if digest(cut.session, text[start : start + cut.length]) == cut.fingerprint:
                yield place, start


def _blanked(text: str, start: int, end: int) -> str:
    """Lengths and line breaks stay, since other quotes and ids go by position."""
    blank = re.sub(r"[^\n]", " ", text[start:end]).replace(" " * len(MARKER), MARKER, 1)
    return text[:start] + blank + text[end:]
