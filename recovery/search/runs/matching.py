"""How well a failure's output fits a pasted error."""

import math
from collections import defaultdict
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from recovery.memory.runs.table import Failure

MAX_LINES = 40  # of a query: its first and last, where a trace has its error
MIN_WORDS = 3  # for a part of a line to count as the line
ALIKE = 0.8  # the share of their words that two lines of a similar error have in common, in order
SIMILAR_WEIGHT = 0.6
MIN_FIT = 0.3
_OUTCOME_WEIGHTS = {"fixed": 1.0, "passed_unchanged": 0.7, "not_shown_fixed": 0.6}


class Match(NamedTuple):
    failure: Failure
    score: float
    gists: set[str]  # its lines that fit
    exact: bool


def matches(asked: list[str], failures: list[Failure], *, tests: set[str], loosely: bool) -> list[Match]:
    """The failures that hold enough of the `asked` gists, with rare ones counting more. Best first.

    The same error comes before a similar one, and among each, one that was fixed before one that was not.
    A suite prints errors even as it passes, so if some lines name failed `tests`, the same error has one of those.
    """
    asked = list(dict.fromkeys(asked[: MAX_LINES // 2] + asked[-MAX_LINES // 2 :]))
    holders: dict[str, list[int]] = defaultdict(list)
    for number, failure in enumerate(failures):
        for line in failure.gists.split("\n"):
            holders[line].append(number)
    known = list(holders)
    fits: dict[int, list[tuple[float, float, str]]] = defaultdict(list)
    weights = []
    for line in asked:
        best: dict[int, tuple[float, str]] = {}
        for likeness, other in sorted(_like(line, known, loosely=loosely)):
            best |= dict.fromkeys(holders[other], (likeness, other))
        sessions = {failures[number].session for number, (likeness, _) in best.items() if likeness == 1}
        # A line that no session has says less against a failure than a shared one says for it.
        weights.append(1 / math.sqrt(len(sessions)) if sessions else 0.5)
        for number, (likeness, other) in best.items():
            fits[number].append((weights[-1], likeness, other))
    found = []
    for number, lines in sorted(fits.items()):
        # A record keeps only the ends of a long output, so a few lines are enough of a long trace.
        fit = min(sum(weight * likeness for weight, likeness, _ in lines) / sum(sorted(weights)[-3:]), 1)
        if fit >= MIN_FIT:
            failure = failures[number]
            exact = any(likeness == 1 and (not tests or other in tests) for _, likeness, other in lines)
            score = (1 + fit) / 2 * _OUTCOME_WEIGHTS[failure.outcome] * (1 if exact else 0.5)
            found.append(Match(failure, score, {other for _, _, other in lines}, exact))
    return sorted(found, key=lambda match: -match.score)


def _like(line: str, known: list[str], *, loosely: bool) -> list[tuple[float, str]]:
    words, padded = line.split(), f" {line} "
    same = {
        other
        for other in known
        if line in other and (line == other or (len(words) >= MIN_WORDS and padded in f" {other} "))
    }
    if not loosely:
        return [(1, other) for other in same]
    # A logger's prefix, or a question, may stand around the error.
    same |= {other for other in known if other in line and other.count(" ") >= MIN_WORDS and 2 * len(other) > len(line)}
    near = process.extract(line, known, scorer=fuzz.ratio, score_cutoff=60, limit=None)
    alike = ((Indel.normalized_similarity(words, other.split()), other) for other, _, _ in near if other not in same)
    return [(1.0, other) for other in same] + [
        (SIMILAR_WEIGHT * share, other) for share, other in alike if share >= ALIKE
    ]
