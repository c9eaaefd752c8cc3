"""What speaks for a row as the answer to a query. Each signal runs from 0 to 1, and more is better."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import orjson

from recovery.search.candidates import Candidate
from recovery.search.terms import Wanted, keywords, stems

# Cosine similarities: unrelated texts score up to about the first, and a close paraphrase the second.
UNRELATED, PARAPHRASE = 0.2, 0.65
# A row with no vector is taken to be this near in meaning, for each unit of its match in words.
ASSUMED_MEANING = 0.6
_SESSION_ROWS = 5
_FULL_LENGTH = 500


class Signals(NamedTuple):
    bm25: float
    share: float  # of the query's words
    pairs: float  # of the query's neighbouring words, the share that are neighbours here too
    meaning: float
    unembedded: float  # makes up for a meaning that could only be guessed
    length: float
    session: float  # one that discussed the subject fits in several places, and a chance match in one
    # These are steps: a row that has one has those before it, so an item never loses to its own words.
    said: float  # not thinking aloud
    answered: float  # nor the user's, whose words more often ask than settle
    item: float
    worth: float  # the item's own score

    @property
    def fit(self) -> float:
        return 0.35 * self.bm25 + 0.25 * self.share + 0.4 * self.meaning


def signals(candidates: list[Candidate], query: str, wanted: Wanted) -> list[Signals]:
    neighbours = set(pairwise(stems(keywords(query))))
    own = [_own(each, wanted, neighbours) for each in candidates]
    fits = defaultdict(list)
    for each, its in zip(candidates, own, strict=True):
        fits[each.row.session].append(its.fit)
    support = {session: _support(its) for session, its in fits.items()}
    return [its._replace(session=support[each.row.session]) for each, its in zip(candidates, own, strict=True)]


def meaning(cosine: float) -> float:
    return min(max((cosine - UNRELATED) / (PARAPHRASE - UNRELATED), 0.0), 1.0)


def _own(candidate: Candidate, wanted: Wanted, neighbours: set[tuple[str, str]]) -> Signals:
    row, cosine, share = candidate.row, candidate.cosine, wanted.share(candidate.terms)
    entry = orjson.loads(row.entry)
    role = entry["role"] if row.kind == "passage" else "agent"
    is_item = row.kind not in ("passage", "doc")
    return Signals(
        bm25=candidate.bm25,
        share=share,
        pairs=_pairs(candidate, neighbours),
        meaning=ASSUMED_MEANING * (candidate.bm25 + share) / 2 if cosine is None else meaning(cosine),
        unembedded=cosine is None,
        length=min(len(row.text) / _FULL_LENGTH, 1.0),
        session=0.0,
        said=role in ("user", "agent"),
        answered=role == "agent",
        item=is_item,
        worth=entry.get("score", is_item),  # a log entry has none: someone chose to keep it
    )


def _pairs(candidate: Candidate, neighbours: set[tuple[str, str]]) -> float:
    if not (possible := [pair for pair in neighbours if candidate.terms.issuperset(pair)]):
        return 0.0
    held = set(pairwise(candidate.stems))
    return sum(pair in held or pair[::-1] in held for pair in possible) / len(neighbours)


def _support(fits: list[float]) -> float:
    shares = [1 / place for place in range(1, _SESSION_ROWS + 1)]
    return sum(fit * share for fit, share in zip(sorted(fits, reverse=True), shares, strict=False)) / sum(shares)
