"""What speaks for a row as the answer to a query. Each signal runs from 0 to 1, and more is better."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import orjson

from recovery.search.candidates import Candidate
from recovery.search.meaning import Closeness
from recovery.search.terms import Wanted, keywords, stems

# For each measure, what unrelated texts score, and what a close paraphrase does.
GIST, COSINE, ECHO = (0.1, 0.7), (0.1, 0.75), (0.25, 0.8)
_SESSION_ROWS = 5


class Signals(NamedTuple):
    bm25: float
    share: float  # of the query's words
    pairs: float  # of the query's neighbouring words, the share that are neighbours here too
    gist: float
    meaning: float
    echo: float
    session: float  # one that discussed the subject fits in several places, and a chance match in one
    # These are steps: a row that has one has those before it, so an item never loses to its own words.
    said: float  # not thinking aloud
    answered: float  # nor the user's, whose words more often ask than settle
    item: float
    worth: float  # the item's own score

    @property
    def fit(self) -> float:
        return 0.2 * self.bm25 + 0.2 * self.share + 0.3 * self.meaning + 0.3 * self.echo


def signals(candidates: list[Candidate], query: str, wanted: Wanted) -> list[Signals]:
    neighbours = set(pairwise(stems(keywords(query))))
    own = [_own(each, wanted, neighbours) for each in candidates]
    fits = defaultdict(list)
    for each, its in zip(candidates, own, strict=True):
        fits[each.row.session].append(its.fit)
    support = {session: _support(its) for session, its in fits.items()}
    return [its._replace(session=support[each.row.session]) for each, its in zip(candidates, own, strict=True)]


def closeness(candidate: Candidate, share: float) -> Closeness:
    """What the model found, or else what it finds on average in a row with this gist and share of the words."""
    if candidate.close:
        return candidate.close
    gist = GIST[0] + (GIST[1] - GIST[0]) * share if candidate.gist is None else candidate.gist
    cosine = 0.82 * gist + 0.05 * share + 0.06 if candidate.cosine is None else candidate.cosine
    return Closeness(cosine, 0.47 * gist + 0.18 * share + 0.25)


def _own(candidate: Candidate, wanted: Wanted, neighbours: set[tuple[str, str]]) -> Signals:
    row, share = candidate.row, wanted.share(candidate.terms)
    close, entry = closeness(candidate, share), orjson.loads(row.entry)
    role = entry["role"] if row.kind == "passage" else "agent"
    is_item = row.kind not in ("passage", "doc")
    return Signals(
        bm25=candidate.bm25,
        share=share,
        pairs=_pairs(candidate, neighbours),
        gist=share if candidate.gist is None else _scaled(candidate.gist, *GIST),
        meaning=_scaled(close.cosine, *COSINE),
        echo=_scaled(close.echo, *ECHO),
        session=0.0,
        said=role in ("user", "agent"),
        answered=role == "agent",
        item=is_item,
        worth=entry.get("score", is_item),  # a log entry has none: someone chose to keep it
    )


def _scaled(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)


def _pairs(candidate: Candidate, neighbours: set[tuple[str, str]]) -> float:
    if not (possible := [pair for pair in neighbours if candidate.terms.issuperset(pair)]):
        return 0.0
    held = set(pairwise(candidate.stems))
    return sum(pair in held or pair[::-1] in held for pair in possible) / len(neighbours)


def _support(fits: list[float]) -> float:
    shares = [1 / place for place in range(1, _SESSION_ROWS + 1)]
    return sum(fit * share for fit, share in zip(sorted(fits, reverse=True), shares, strict=False)) / sum(shares)
