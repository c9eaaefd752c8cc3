"""Which later statement replaced a decision, or answered a question. A false link hides a valid rule, so few are made."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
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
    """An extracted item or a log entry. Two from one `source`, such as a session, are never linked."""

    id: str
    kind: str
    text: str
    time: str  # ISO 8601
    source: str
    rejected: tuple[str, ...] = ()
    trusted: bool = True  # an excerpt replaces and answers nothing


def pair(statements: Iterable[Statement]) -> dict[str, str]:
    """For each statement of one project that no longer stands, the id of the first that replaced or answered it."""
    readings = [_Reading(each) for each in sorted(statements, key=lambda each: (each.time, each.id)) if each.time]
    users: dict[str, list[int]] = defaultdict(list)
    for number, reading in enumerate(readings):
        for term in reading.terms:
            users[term].append(number)
    weights = _Weights({term: math.log(1 + len(readings) / len(each)) for term, each in users.items()})

    successors: dict[str, str] = {}
    earlier: dict[str, list[int]] = defaultdict(list)
    for number, new in enumerate(readings):
        rarest = sorted((term for term in new.terms if earlier[term]), key=lambda term: (len(users[term]), term))
        lists = (earlier[term][-_CANDIDATES_A_TERM:] for term in rarest[:_RAREST_TERMS] if new.settles)
        for old in (readings[other] for other, count in Counter(chain.from_iterable(lists)).items() if count > 1):
            if old.said.id not in successors and _follows(old, new, weights):
                successors[old.said.id] = new.said.id
        for term in new.terms:
            earlier[term].append(number)
    return successors


class _Reading:
    def __init__(self, said: Statement) -> None:
        self.said = said
        self.claim = _REASON.split(said.text)[0]
        self.terms = terms(self.claim)
        self.settles = said.trusted and said.kind != "open_question" and not _UNSETTLED.search(self.claim)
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

    def __init__(self, by_term: dict[str, float]) -> None:
        self._by_term = by_term
        self._unseen = max(by_term.values(), default=1.0)

    def share(self, part: set[str], whole: set[str]) -> float:
        weights = {term: self._by_term.get(term, self._unseen) for term in whole}
        return math.fsum(weights[term] for term in part & whole) / math.fsum(weights.values()) if whole else 0.0


def _follows(old: _Reading, new: _Reading, weights: _Weights) -> bool:
    if old.said.source == new.said.source or old.said.time == new.said.time:
        return False
    if old.said.kind == new.said.kind == "ruled_out":
        return False  # a second dead end does not reopen the first
    if old.said.kind == "open_question":
        return _answers(old, new, weights)
    return _swaps_option(old, new, weights) or _restates_otherwise(old, new, weights)


def _answers(question: _Reading, new: _Reading, weights: _Weights) -> bool:
    if new.said.kind != "decision" or len(question.terms & new.terms) < MIN_SHARED:
        return False
    # With no word of its own, it only raises the question again.
    return weights.share(new.terms, question.terms) >= ANSWERED and bool(new.terms - question.terms)


def _swaps_option(old: _Reading, new: _Reading, weights: _Weights) -> bool:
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


def _restates_otherwise(old: _Reading, new: _Reading, weights: _Weights) -> bool:
    """The same words, with another figure, or with the ban added or lifted."""
    if len(old.words & new.words) < MIN_SHARED:
        return False
    if old.numbers - new.numbers and new.numbers - old.numbers:
        return old.forbids == new.forbids and old.words == new.words
    plain = new if old.forbids else old
    if old.forbids == new.forbids or plain.chosen != plain.terms:
        return False
    return min(weights.share(old.words, new.words), weights.share(new.words, old.words)) >= SAME_WORDS
