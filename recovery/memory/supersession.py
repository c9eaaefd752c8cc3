"""Which later statement replaced a decision, or answered a question. A false link hides a valid rule, so few are made."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from extractors.terms import terms
from recovery.workspace.contrast import choices, opposed

MIN_SHARED = 3  # terms
SAME_SUBJECT = 0.2  # of the shorter statement's weight
SAME_WORDS = 0.7  # of the longer statement's weight
NAMED = 0.6  # of a dropped option's weight
ANSWERED = 0.65  # of a question's weight
_RAREST_TERMS, _CANDIDATES_A_TERM = 8, 30  # these keep the work linear

_OPTION = r"(?:[^.,;:()\n—]|\.\w){1,80}"
_GIVES_UP = re.compile(
    rf"\b(?:no longer|stop(?:ped)? using|drop(?:ped|ping)?|abandon\w*|revert(?:ed|ing)?|get(?:ting)? rid of) ({_OPTION})",
    re.IGNORECASE,
)
_DENIES = re.compile(rf"(?:\b(?:not|never|no|cannot|avoid|without)|n['’]t) ({_OPTION})", re.IGNORECASE)
_FORBIDS = re.compile(r"\b(?:never|(?:do|must|should|will) not|(?:don|mustn|shouldn|won)['’]t)\b", re.IGNORECASE)
_REASON = re.compile(r",? (?:because|since|so that|so) ", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w#:.-])\d+(?:\.\d+)*")
_UNSETTLED = re.compile(
    r"\?|\b(?:whether|undecided|tbd|deferred|postpone\w*|not yet|could|might|maybe)\b", re.IGNORECASE
)


class Statement(NamedTuple):
    """An extracted item or a log entry."""

    id: str
    kind: str
    text: str
    time: str  # ISO 8601
    rejected: tuple[str, ...] = ()


class Earlier(NamedTuple):
    """The statements that a new one is held against, by number."""

    size: int
    holding: Callable[[str], Sequence[int]]  # those whose claim has a term, oldest first
    reading: Callable[[int], "Reading"]


def reversed_by(said: Statement, earlier: Earlier) -> list[str]:
    """The ids of the earlier statements that this one replaces or answers."""
    if not (new := Reading(said)).settles:
        return []
    weights = _Weights(earlier, new.terms)
    rarest = sorted(filter(earlier.holding, new.terms), key=lambda term: (len(earlier.holding(term)), term))
    lists = (earlier.holding(term)[-_CANDIDATES_A_TERM:] for term in rarest[:_RAREST_TERMS])
    olds = (earlier.reading(number) for number, count in Counter(chain.from_iterable(lists)).items() if count > 1)
    return [old.said.id for old in olds if _follows(old, new, weights)]


def claim_of(text: str) -> str:
    """The text less its reason."""
    return _REASON.split(text, 1)[0]


class Reading:
    def __init__(self, said: Statement) -> None:
        self.said = said
        self.claim = claim_of(said.text)
        self.terms = terms(self.claim)
        self.settles = said.kind != "open_question" and not _UNSETTLED.search(self.claim)
        self.words = {term for term in self.terms if not term[0].isdigit()} - {"never", "always", "must"}
        self.numbers = set(_NUMBER.findall(self.claim))
        self.forbids = said.kind == "ruled_out" or bool(_FORBIDS.search(self.claim))

    @cached_property
    def dropped(self) -> list[set[str]]:
        """The options that it turns down, less the words that they share with what it chooses."""
        options = [dropped - kept for kept, dropped in choices(self.claim)]
        options += [terms(option) for option in _GIVES_UP.findall(self.claim)]
        chosen = self.terms.difference(*options)
        return [option for option in [*options, *(terms(text) - chosen for text in self.said.rejected)] if option]

    @cached_property
    def chosen(self) -> set[str]:
        if self.said.kind == "ruled_out":
            return set()
        return self.terms.difference(*self.dropped, *map(terms, _DENIES.findall(self.claim)))


class _Weights:
    """Rare terms weigh more."""

    def __init__(self, earlier: Earlier, new: set[str]) -> None:
        self._earlier, self._new = earlier, new

    def _weight(self, term: str) -> float:
        holders = len(self._earlier.holding(term)) + (term in self._new)
        return math.log(1 + (self._earlier.size + 1) / max(holders, 1))

    def share(self, part: set[str], whole: set[str]) -> float:
        if part.isdisjoint(whole):
            return 0.0
        weights = {term: self._weight(term) for term in whole}
        return math.fsum(weights[term] for term in part & whole) / math.fsum(weights.values())


def _follows(old: Reading, new: Reading, weights: _Weights) -> bool:
    if old.said.kind == new.said.kind == "ruled_out":
        return False  # a second dead end does not reopen the first
    if old.said.kind == "open_question":
        return _answers(old, new, weights)
    return _swaps_option(old, new, weights) or _restates_otherwise(old, new, weights)


def _answers(question: Reading, new: Reading, weights: _Weights) -> bool:
    if new.said.kind != "decision" or len(question.terms & new.terms) < MIN_SHARED:
        return False
    # With no word of its own, it only raises the question again.
    return weights.share(new.terms, question.terms) >= ANSWERED and bool(new.terms - question.terms)


def _swaps_option(old: Reading, new: Reading, weights: _Weights) -> bool:
    """On the same subject, the new one turns down what the old one chose."""
    if not new.dropped:
        return False
    if (
        any(option & new.terms for option in old.dropped)
        and len(old.terms & new.terms) > MIN_SHARED
        and opposed(old.claim, new.claim)
    ):
        return True
    given_up = [option for option in new.dropped if weights.share(old.chosen, option) >= NAMED]
    if not given_up or any(option & other for option in given_up for other in old.dropped):
        return False
    subject = (old.terms & new.terms).difference(*given_up)
    shorter = min(old.terms, new.terms, key=len)
    brings_news = bool(new.chosen - old.chosen) or new.chosen == subject
    return brings_news and len(subject) > 1 and weights.share(subject, shorter) >= SAME_SUBJECT


def _restates_otherwise(old: Reading, new: Reading, weights: _Weights) -> bool:
    """The same words, with another figure, or with the ban added or lifted."""
    if len(old.words & new.words) < MIN_SHARED:
        return False
    if old.numbers - new.numbers and new.numbers - old.numbers:
        return old.forbids == new.forbids and old.words == new.words
    plain = new if old.forbids else old
    if old.forbids == new.forbids or plain.chosen != plain.terms:
        return False
    return min(weights.share(old.words, new.words), weights.share(new.words, old.words)) >= SAME_WORDS
