"""One score from shared words, nearness of meaning, and the evidence of the rest of the session."""

import re
from collections import defaultdict
from dataclasses import dataclass

import orjson

from recovery.retrieval.terms import Wanted
from recovery.store.rows import Row

BM25_WEIGHT, SHARE_WEIGHT, MEANING_WEIGHT = 0.35, 0.25, 0.4
SESSION_WEIGHT = 0.5
# Against an extracted item that fits as well. The user's word counts most, and the agent's thinking aloud least.
PASSAGE_WEIGHTS, OTHER_PASSAGE_WEIGHT = {"user": 0.88, "agent": 0.8}, 0.7
DOC_WEIGHT = 0.8
VERBATIM_WEIGHT = 0.5  # of a row that lacks the query's exact text, when another has it
# Cosine similarities: unrelated texts score up to about the first, and a close paraphrase the second.
UNRELATED, PARAPHRASE = 0.2, 0.65
# A row with no vector is taken to be this near in meaning, for each unit of its match in words.
ASSUMED_MEANING = 0.6
_SESSION_ROWS = 5
# A row answers a query if its share of the words and its meaning add up to this.
RELEVANT = 0.7


@dataclass(slots=True)
class Candidate:
    row: Row
    terms: set[str]
    bm25: float = 0.0  # relative to the query's best
    cosine: float | None = None
    score: float = 0.0


def rank(candidates: list[Candidate], query: str, wanted: Wanted) -> list[Candidate]:
    """The candidates, with scores from 0 to 1, best first."""
    phrase = re.compile(r"\s+".join(map(re.escape, query.casefold().strip("\"'`?").split())))
    verbatim = [phrase.search(each.row.text.casefold()) for each in candidates]
    for each, exact in zip(candidates, verbatim, strict=True):
        each.score = _fit(each, wanted) * (1 if exact or not any(verbatim) else VERBATIM_WEIGHT)
    support = _support(candidates)
    for each in candidates:
        each.score *= 1 - SESSION_WEIGHT + SESSION_WEIGHT * support[each.row.session]
    return sorted((each for each in candidates if each.score > 0), key=lambda each: (-each.score, each.row.id))


def relevance(candidate: Candidate, wanted: Wanted) -> float:
    """Unlike a score, this does not depend on how good the other candidates are."""
    share = wanted.share(candidate.terms)
    return share + (share if candidate.cosine is None else _meaning(candidate.cosine))


def _fit(candidate: Candidate, wanted: Wanted) -> float:
    share = wanted.share(candidate.terms)
    assumed = ASSUMED_MEANING * (candidate.bm25 + share) / 2
    meaning = assumed if candidate.cosine is None else _meaning(candidate.cosine)
    fit = BM25_WEIGHT * candidate.bm25 + SHARE_WEIGHT * share + MEANING_WEIGHT * meaning
    if candidate.row.kind == "doc":
        return fit * DOC_WEIGHT
    if candidate.row.kind != "passage":
        return fit
    return fit * PASSAGE_WEIGHTS.get(orjson.loads(candidate.row.entry)["role"], OTHER_PASSAGE_WEIGHT)


def _meaning(cosine: float) -> float:
    return min(max((cosine - UNRELATED) / (PARAPHRASE - UNRELATED), 0.0), 1.0)


def _support(candidates: list[Candidate]) -> dict[str, float]:
    """From 0 to 1: a session that discussed the subject fits in several places, and a chance match in one."""
    scores = defaultdict(list)
    for each in candidates:
        scores[each.row.session].append(each.score)
    totals = {
        session: sum(score / place for place, score in enumerate(sorted(own, reverse=True)[:_SESSION_ROWS], 1))
        for session, own in scores.items()
    }
    best = max(totals.values(), default=0) or 1
    return {session: total / best for session, total in totals.items()}
