"""Shorten what somebody said by leaving out whole sentences."""

import re
from collections.abc import Callable
from typing import NamedTuple

GAP = "[…]"
LONGEST = 600  # more than this without a stop is a log or a blob, and is broken between words

_STOP = re.compile(r"(?<=[^\s\d][.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)\s+|(?<=[。！？])|(?<=\w\d[.!?])\s+(?=[A-Z])")
_RUN = re.compile(rf"\S.{{0,{LONGEST}}}(?=\s|$)|\S{{1,{LONGEST}}}")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_HEADING = re.compile(r"#{1,6} ")
_LABEL = re.compile(r"(?:#{1,6} |\d+\. (?=\*\*))[^`]*|\*\*[^*`]+\*\*:?|[^`]*:")
_LABEL_WORDS = 6
_WORD = re.compile(r"\w")
_RULE = re.compile(r"[─━═]{3,}|(?<=\s)\s+")


class _Sentence(NamedTuple):
    text: str
    row: int
    depth: int  # how many sentences lie between it and its heading
    code: bool


def sentences(text: str) -> list[str]:
    return [each.text for each in _split(text)]


def shortened(text: str, size: int, *, outline: bool = False, wanted: Callable[[str], bool] | None = None) -> str:
    """Keep about `size` characters in whole sentences, at least one, and mark each gap.

    A message opens with its result and closes with its question, so the middle goes. An `outline` keeps the start of
    each section instead. Code goes first, and `wanted` sentences last. A short heading comes only with the
    sentence that follows it.
    """
    if len(text) <= size:
        return text.strip()
    found = _split(text)

    def order(number: int) -> tuple[bool, bool, float]:
        each = found[number]
        distance = each.depth if outline else min(number, 1.5 * (len(found) - number) - 1)
        return not (wanted and wanted(each.text)), each.code, distance

    kept: set[int] = set()
    misses = 0
    labels = {number for number in range(1, len(found) - 1) if _is_label(found[number])}
    for number in sorted((number for number in range(len(found)) if number not in labels), key=order):
        together = [number - 1, number] if number - 1 in labels else [number]
        cost = sum(len(found[each].text) + 3 for each in together)
        if not kept or cost - 3 < size:
            kept.update(together)
            size -= cost
        elif (misses := misses + 1) > 1:  # or the room would fill with scraps
            break
    parts: list[str] = []
    for number, each in enumerate(found):
        piece = each.text if number in kept else GAP
        if not (piece == GAP and parts and parts[-1].endswith(GAP)):
            parts.append((" " if number and found[number - 1].row == each.row else "\n") + piece)
    return "".join(parts).strip()


def _is_label(sentence: _Sentence) -> bool:
    """Whether it only announces what follows, as "## Verification" and "What changed:" do."""
    return not sentence.code and len(sentence.text.split()) <= _LABEL_WORDS and bool(_LABEL.fullmatch(sentence.text))


def _split(text: str) -> list[_Sentence]:
    found: list[_Sentence] = []
    fenced, depth = False, 0
    for row, line in enumerate(text.split("\n")):
        if _FENCE.match(line):
            fenced ^= line.count("```") < 2
            if line.count("```") < 2:
                continue
        if not fenced and _HEADING.match(line):
            depth = 0
        for sentence in [line] if fenced else _STOP.split(line):
            for run in _RUN.findall(_RULE.sub("", sentence).strip()):
                if _WORD.search(run) or run == GAP:
                    found.append(_Sentence(run, row, depth, fenced))
                    depth += not fenced
    return found
