"""Cut a conversation's prose into sentences, each knowing where it stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from extractors.letters import CJK
from extractors.offline.cues import weighs_something
from extractors.terms import terms
from extractors.turns import Turn

Shape = Literal["prose", "bullet", "heading", "row", "quoted"]

ASIDE_ROLES = ("thinking", "report")
PASTED_CHARS = 12_000  # nobody types this much
MAX_SENTENCE_CHARS = 500
# People type in fragments that mean little apart, so a short line of theirs stays whole.
WHOLE_USER_LINE_CHARS = 260

_MARKER = re.compile(
    r"[ \t]*(?:(?P<heading>#{1,6}\s+)|(?P<bullet>(?:[-*+•]|\d{1,2}[.)])\s+)|(?P<quoted>>\s*)|(?P<row>(?=[|│])))?"
)
_BOLD_LINE = re.compile(r"\*\*[^*]{2,70}\*\*:?\s*")
_CONTINUATION = re.compile(r" *[a-zà-ÿ]| {1,6}[\w`\"'(]")
_UNFENCED_CODE = re.compile(r'^\s*(?:"\w+":|[{}\[]\s*(?:"|$)|//|\d+[→\t]|[+-]{3} |@@ |at \S+:\d)|(?:[{}]|\);)\s*$')
_FENCE = re.compile(r"\s*(?:```|~~~)")
_WORDY = re.compile(rf"[^\W\d_]{{2}}|[{CJK}]")
_CODE_OR_BREAK = re.compile(
    r"`[^`\n]{1,200}`|\b(?:e\.g|i\.e|vs|etc|cf)\.|(?P<stop>(?<!\*\d)[.!?]{1,20}+[*_\"')”]*+\s++(?=\S)|[。！？]+[*」]*\s*)"
)
_DECORATION = re.compile(r"\*\*|(?<!\w)\*(?=\w)|(?<=\w)\*(?!\w)")
_BECAUSE = re.compile(r"(?i)(?<!not)(?<!just),? (?:because(?! of)|parce que) ((?:`[^`]*`|[^.;!?—\n`]|\.\w){12,})")
_LINK = re.compile(r"\[([^\]\n]{1,120})\]\([^)\n]{1,300}\)")


@dataclass(slots=True, eq=False)
class Sentence:
    turn: Turn
    turn_number: int
    number: int  # in the conversation
    start: int
    end: int
    text: str  # without Markdown decoration
    terms: set[str]
    shape: Shape
    marker: str  # a bullet's own, such as "2."
    block: int  # its line, bullet or row, numbered through the conversation
    place: int  # in its block
    heading: str  # the nearest one above it
    lead: str  # the line that introduces its list or table
    whole: bool  # it was not too long to take in full

    @property
    def asks(self) -> bool:
        return self.text.endswith(("?", "？"))

    @property
    def quote(self) -> str:
        return self.turn.text[self.start : self.end]


def split(turns: list[Turn]) -> list[Sentence]:
    sentences: list[Sentence] = []
    block = 0
    for turn_number, turn in enumerate(turns):
        # A summary repeats earlier turns, so it counts only when they are not there.
        aside = turn.role in ASIDE_ROLES or (turn.role == "summary" and bool(sentences))
        aside = aside or (turn.role == "user" and len(turn.text) > PASTED_CHARS)
        if turn.role in ("tool", "event") or turn.inherited or (aside and not weighs_something(turn.text)):
            continue
        heading = lead = ""
        for shape, marker, block_start, block_end in _blocks(turn.text):
            block += 1
            if marker == "####" and turn.role == "user":  # aider's prefix on each line of a prompt
                shape = "prose"
            if aside and not weighs_something(turn.text[block_start:block_end]):
                continue
            for place, (start, stop) in enumerate(_spans(turn, shape, block_start, block_end)):
                end = _cut(turn.text, start, stop)
                text = plain(turn.text[start:end])
                found = terms(f"{turn.asked} {text}")
                setting = (shape, marker, block, place, heading, lead if shape in ("bullet", "row") else "")
                whole = stop - start <= MAX_SENTENCE_CHARS
                sentences.append(Sentence(turn, turn_number, len(sentences), start, end, text, found, *setting, whole))
            if shape == "heading":
                heading, lead = sentences[-1].text, ""
            elif shape == "prose":
                lead = sentences[-1].text if sentences[-1].text.endswith((":", "：")) else ""
    return sentences


def one_by_one(line: Sentence) -> Iterator[Sentence]:
    """The sentences of a user's short line, which `split` leaves whole."""
    text, start = line.turn.text, line.start
    stops = [found.end() for found in _CODE_OR_BREAK.finditer(text, start, line.end) if found["stop"]]
    for stop in [*stops, line.end]:
        if words := text[start:stop].rstrip():
            yield replace(line, start=start, end=start + len(words), text=plain(words), terms=terms(words))
        start = stop


def stated_reason(sentence: Sentence) -> str:
    """The sentence's own "because" clause, if it has one."""
    found = None if sentence.asks else _BECAUSE.search(sentence.quote)
    return found[1].strip() if found else ""


def plain(markdown: str) -> str:
    return " ".join(_DECORATION.sub("", _LINK.sub(r"\1", markdown)).split())


def _blocks(text: str) -> list[tuple[Shape, str, int, int]]:
    """Lines of prose outside code fences, with hard-wrapped ones joined."""
    blocks: list[tuple[Shape, str, int, int]] = []
    position, fenced, wrapped = 0, False, False
    for line in text.split("\n"):
        line_start, position = position, position + len(line) + 1
        if fence := _FENCE.match(line):
            fenced ^= line.count(fence[0].strip()) == 1
        if (
            fence
            or fenced
            or _UNFENCED_CODE.search(line)
            or not (_WORDY.search(line) or (len(text) < 4 and line.strip()))
        ):  # a bare "2" is an answer
            wrapped = False
            continue
        marker = _MARKER.match(line)
        assert marker  # every part of it is optional
        start, end = line_start + marker.end(), line_start + len(line.rstrip())
        if wrapped and not marker.lastgroup:
            blocks[-1] = (*blocks[-1][:3], end)
        else:
            blocks.append((_shape(marker.lastgroup, text[start:end]), marker[0].strip(), start, end))
        wrapped = (
            55 < len(line) < 220
            and blocks[-1][0] in ("prose", "bullet")
            and _runs_on(line, text[position : position + 40])
        )
    return blocks


def _shape(marker: str | None, line: str) -> Shape:
    shapes: tuple[Shape, ...] = ("heading", "bullet", "quoted", "row")
    return next((shape for shape in shapes if shape == marker), "heading" if _BOLD_LINE.fullmatch(line) else "prose")


def _runs_on(line: str, following: str) -> bool:
    return not line.rstrip().endswith((".", ":", "!", "?", ";", "{", "}")) and bool(_CONTINUATION.match(following))


def _spans(turn: Turn, shape: Shape, start: int, end: int) -> Iterator[tuple[int, int]]:
    whole = shape in ("row", "heading") or (turn.role == "user" and end - start <= WHOLE_USER_LINE_CHARS)
    stops = [] if whole else [m.end() for m in _CODE_OR_BREAK.finditer(turn.text, start, end) if m["stop"]]
    if stops and _BOLD_LINE.fullmatch(turn.text, start, stops[0]) and stops[0] - start < 45:
        del stops[0]  # a short title in bold says little without the sentence that it introduces
    for stop in [*stops, end]:
        if stop > start:
            yield start, stop
        start = stop


def _cut(text: str, start: int, end: int) -> int:
    if end - start > MAX_SENTENCE_CHARS:
        limit = start + MAX_SENTENCE_CHARS
        end = max(text.rfind(" ", start, limit), limit - 60)
    return start + len(text[start:end].rstrip())
