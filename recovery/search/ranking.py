"""One score from a row's signals, with the weights that `training.search` fits."""

import re
from collections.abc import Callable
from functools import cache
from heapq import nlargest
from importlib.resources import files
from operator import mul

import numpy as np
import orjson

from recovery.search.candidates import Candidate
from recovery.search.meaning import Meaning
from recovery.search.signals import Signals, closeness, signals
from recovery.search.terms import Wanted

VERBATIM_WEIGHT = 0.5  # of a row that lacks the query's exact text, when another has it
# The model reads this many rows: the best so far, and those nearest by their gist, and by their stored vector.
BEST, BY_GIST, POINTS = 14, 4, 4
RELEVANT = 0.48  # a query's results are weak unless a row's relevance reaches this
# The more rows there are, the nearer the best comes by chance: for so many rows, the least relevance that counts.
FEW_ROWS, MANY_ROWS = 30, 2000
_LEAST = 0.3, 0.385
_WORDS_ALONE = 1.1  # puts a share of the words on the scale of relevance
_OF_THE_BEST = 0.6  # the relevance that a further result needs


def rank(candidates: list[Candidate], query: str, wanted: Wanted, weights: Signals | None = None) -> list[Candidate]:
    """The candidates with scores from 0 to 1, best first."""
    weights = weights or shipped()
    phrase = re.compile(r"\s+".join(map(re.escape, query.casefold().strip("\"'`?").split())))
    verbatim = [phrase.search(each.row.text.casefold()) for each in candidates]
    for each, its, exact in zip(candidates, signals(candidates, query, wanted), verbatim, strict=True):
        score = sum(map(mul, its, weights)) / sum(weights)
        each.score = score * (1 if exact or not any(verbatim) else VERBATIM_WEIGHT)
    return sorted(candidates, key=lambda each: (-each.score, each.row.id))


def weigh(candidates: list[Candidate], query: str, meaning: Meaning | None) -> Wanted:
    """Weigh the query's words, and have the model read the most promising rows. For the rest, `rank` estimates."""
    wanted = Wanted(query, [each.terms for each in candidates], meaning.by_gist if meaning else None)
    if meaning:
        points = [each for each in candidates if each.cosine is not None]
        for each in (
            *rank(candidates, query, wanted)[:BEST],
            *nlargest(BY_GIST, candidates, key=lambda each: each.gist or 0),
            *nlargest(POINTS, points, key=lambda each: each.cosine or 0),
        ):
            each.close = each.close or meaning.by_reading(each.row)
    return wanted


def relevance(candidate: Candidate, wanted: Wanted) -> float:
    """Unlike a score, this does not depend on how good the other candidates are."""
    share = wanted.share(candidate.terms)
    if candidate.gist is None:  # there is no model
        return share * _WORDS_ALONE
    cosine, echo = closeness(candidate, share)
    # All of the words are enough, as for an identifier, which has little meaning.
    return max(0.45 * cosine + 0.4 * echo + 0.15 * share, share * RELEVANT)


def worth_showing(ranked: list[Candidate], wanted: Wanted) -> tuple[list[Candidate], float]:
    """Those that are not far less relevant than the best, and its relevance. Where the model read, it is no estimate."""
    read = [each for each in ranked if each.close]
    best = max((relevance(each, wanted) for each in read or ranked), default=0.0)
    return [each for each in ranked if not read or relevance(each, wanted) >= _OF_THE_BEST * best], best


def is_chance(best: float, rows: Callable[[int], int]) -> bool:
    """Whether an unrelated query might reach this relevance. `rows` counts those searched, up to a limit."""
    if best >= _LEAST[1]:
        return False
    return bool(best < np.interp(np.log(max(rows(MANY_ROWS), 1)), np.log([FEW_ROWS, MANY_ROWS]), _LEAST))


@cache
def shipped() -> Signals:
    return Signals(**orjson.loads(files("recovery.search").joinpath("weights.json").read_bytes()))
