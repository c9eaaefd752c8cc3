"""One score from a row's signals, with the weights that `training.search` fits."""

import re
from functools import cache
from importlib.resources import files
from operator import mul

import orjson

from recovery.search.candidates import Candidate
from recovery.search.signals import Signals, meaning, signals
from recovery.search.terms import Wanted

VERBATIM_WEIGHT = 0.5  # of a row that lacks the query's exact text, when another has it
# A row answers a query if its share of the words and its meaning add up to this.
RELEVANT = 0.7


def rank(candidates: list[Candidate], query: str, wanted: Wanted, weights: Signals | None = None) -> list[Candidate]:
    """The candidates that match at all, with scores from 0 to 1, best first."""
    weights = weights or shipped()
    phrase = re.compile(r"\s+".join(map(re.escape, query.casefold().strip("\"'`?").split())))
    verbatim = [phrase.search(each.row.text.casefold()) for each in candidates]
    for each, its, exact in zip(candidates, signals(candidates, query, wanted), verbatim, strict=True):
        score = sum(map(mul, its, weights)) / sum(weights) if its.fit else 0.0
        each.score = score * (1 if exact or not any(verbatim) else VERBATIM_WEIGHT)
    return sorted((each for each in candidates if each.score > 0), key=lambda each: (-each.score, each.row.id))


def relevance(candidate: Candidate, wanted: Wanted) -> float:
    """Unlike a score, this does not depend on how good the other candidates are."""
    share = wanted.share(candidate.terms)
    return share + (share if candidate.cosine is None else meaning(candidate.cosine))


@cache
def shipped() -> Signals:
    return Signals(**orjson.loads(files("recovery.search").joinpath("weights.json").read_bytes()))
