"""Whether a point answers a question, or is merely on its subject."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from extractors.terms import terms
from recovery.memory.positions import Position
from recovery.search.nearness import vectors

# A question about something that was never discussed is as near in meaning as a real one. What gives it away is a
# word that the point lacks. So an answer needs both: the less of the one, the more of the other.
ANSWERS = ((0.95, 0.42), (0.72, 0.6), (0.5, 0.72))  # the least share of the words, and the least cosine
STATED = 0.3  # the least share of the words in the statement itself
COMMIT = 0.72  # the least cosine of a commit: there are many, and each tells one small step
RELATED = 0.75  # of the score
BY_WORDS, BY_STATEMENT = 0.35, 0.15  # beside the cosine
ALIKE = 0.42  # the cosine from which a statement is related, whatever its words; few unrelated ones pass 0.35
_RARE = 3  # points; if no more than these have all of a question's words, the words alone say what is meant
_SHORTLIST = 40

_ASKING = terms(
    "use used using need decide decided decision choose chose chosen pick reason rationale happen called way thing make "
    "made explain tell please come exist anymore ever never always currently"
)
# Questions are often passive: "where are prices kept?"
_IRREGULAR = (
    "keep:kept build:built send:sent write:written write:wrote hold:held run:ran show:shown hide:hidden take:taken "
    "give:given break:broken break:broke throw:thrown find:found leave:left pay:paid lose:lost draw:drawn freeze:frozen"
)
_PRESENT = {terms(past).pop(): terms(verb).pop() for verb, past in (pair.split(":") for pair in _IRREGULAR.split())}


class Fit(NamedTuple):
    position: Position
    score: float  # from 0 to 1
    answers: bool


def subject_of(question: str) -> set[str]:
    return _words(re.sub(r"(?i)\b(?:go|going|went) (?:with|for)\b", " ", question)) - _ASKING


def held_by(positions: Iterable[Position], asked: set[str]) -> dict[str, set[str]]:
    """Which of these terms each has, by its id."""
    return {it.id: asked & terms(" ".join((*_texts(it), it.before, *it.rejected, *it.files))) for it in positions}


def fits(question: str, having: Mapping[str, set[str]], total: int, read: Callable[[str], Position]) -> list[Fit]:
    """Of `total` positions, those that answer the question or are related to it, best first.

    `having` is as `held_by` gives it for the question's subject, and may leave out those that have no term of it.
    """
    asked, held = subject_of(question), list(having.values())
    if not any(held):
        return []
    holders = Counter(term for own in held for term in own)
    weights = {term: math.log(1 + total / max(holders[term], 0.5)) for term in asked}
    whole = held.count(asked)
    is_specific = len(asked) > 1 or whole <= _RARE

    def share(own: set[str]) -> float:
        return math.fsum(weights[term] for term in own & asked) / math.fsum(weights.values())

    meaning = vectors([question], keep=False)[0]
    found = []
    best = sorted(zip(map(share, held), having, strict=True), key=lambda pair: -pair[0])[:_SHORTLIST]
    shortlist = [(words, read(key)) for words, key in best if words]
    texts = [text for _, position in shortlist for text in _texts(position)]
    rows = dict(zip(texts, vectors(texts), strict=True))
    for words, position in shortlist:
        own = np.array([rows[text] for text in _texts(position)])
        stated = share(_words(" ".join((position.statement, *position.rejected))))
        # With no vector, as in another script, only a statement with every word is taken to mean the same.
        cosine = float((own @ meaning).max()) if meaning.any() and own.any() else 0.5 * stated**4
        answers = is_specific and stated >= STATED and any(words >= least and cosine >= near for least, near in ANSWERS)
        answers |= stated == 1 and whole <= _RARE  # as for an identifier, which has little meaning
        answers &= position.source != "commit" or cosine >= COMMIT
        score = cosine + BY_WORDS * words + BY_STATEMENT * stated
        if answers or score >= RELATED:
            found.append(Fit(position, _score(score), answers))
    return sorted(found, key=lambda fit: (not fit.answers, -fit.score))


def alike(question: str, positions: Sequence[Position]) -> list[Fit]:
    """Those that are related to the question by meaning alone, nearest first. That is never enough for an answer."""
    cosines = vectors([each.statement for each in positions]) @ vectors([question], keep=False)[0]
    near = (at for at in np.argsort(-cosines) if cosines[at] >= ALIKE)
    return [Fit(positions[at], _score(float(cosines[at])), False) for at in near]


def _score(total: float) -> float:
    return round(total / (1 + BY_WORDS + BY_STATEMENT), 4)


def _words(text: str) -> set[str]:
    return {_PRESENT.get(term, term) for term in terms(text)}


def _texts(position: Position) -> list[str]:
    return [text for text in (position.statement, position.why, *position.questions) if text]
