"""The standing points that are nearest in meaning to each part of a proposal or a diff."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from recovery.continuity.guard.in_force import InForce
from recovery.continuity.guard.parts import Part
from recovery.continuity.guard.wording import keywords
from recovery.memory import database
from recovery.memory.positions import Position
from recovery.memory.rule_outlines import RuleOutline
from recovery.search.nearness import BY_WORDS, Nearness, Scores, vectors

MOST = 80  # for a part
SHORTLIST = 400  # of the stored rules, for a part: only these are read and scored in full
_BATCH = 500  # rules; more would wake the threads of numpy, which cost more than the product


class Near(NamedTuple):
    position: Position
    score: float


@database.kept_open()
def nearest(parts: Sequence[Part], in_force: InForce) -> list[list[Near]]:
    """For each part, nearest first."""
    meanings = vectors([part.text for part in parts], keep=False)
    ids, excess = _shortlist(parts, meanings, in_force)
    positions = in_force.read([*ids, *(each.id for each in in_force.stated)])
    faces, owners = [], []
    for number, position in enumerate(positions):
        faces += (own := [position._replace(statement=text) for text in _faces(position)])
        owners += [number] * len(own)
    nearness, found = Nearness(faces, excess), []
    for part, meaning in zip(parts, meanings, strict=True):
        scores = np.full(len(positions), -1.0)
        np.maximum.at(scores, owners, nearness.to_text(part.text, [part.file] if part.file else [], meaning).round(3))
        found.append([Near(positions[at], float(scores[at])) for at in np.argsort(-scores, kind="stable")[:MOST]])
    return found


def _faces(rule: Position | RuleOutline) -> list[str]:
    """A relapse is often nearer to what a point turned down, or to the question it settled, than to its statement."""
    return [rule.statement, *filter(None, (rule.before, *rule.rejected[:3], *rule.questions[:2]))]


def _shortlist(parts: Sequence[Part], meanings: Scores, in_force: InForce) -> tuple[list[str], dict[str, float]]:
    """The ids of the stored rules that can score highest; and how many times commoner each asked term is among them."""
    stored = in_force.stored
    if len(stored) <= SHORTLIST:
        return [each.id for each in stored], {}
    asked = [keywords(part.text) for part in parts]
    held, numbers = in_force.holding(set().union(*asked)), defaultdict(list)
    for number, rule in enumerate(stored):
        for term in held.get(rule.id, ()):
            numbers[term].append(number)
    holders = {term: np.array(own) for term, own in numbers.items()}
    chosen = np.zeros(len(stored), bool)
    for terms, cosines in zip(asked, _cosines(stored, meanings).T, strict=True):
        ceilings = cosines + BY_WORDS * _most_overlap(terms, holders, len(stored))
        chosen[np.argsort(-ceilings, kind="stable")[:SHORTLIST]] = True
    excess = {term: float(chosen[own].mean() / chosen.mean()) for term, own in holders.items() if chosen[own].any()}
    return [stored[at].id for at in np.flatnonzero(chosen)], excess


def _cosines(rules: Sequence[RuleOutline], meanings: Scores) -> Scores:
    """A row for each rule: the cosine of its nearest face with each meaning."""
    rows = []
    for start in range(0, len(rules), _BATCH):
        texts, firsts = list[str](), []
        for rule in rules[start : start + _BATCH]:
            firsts.append(len(texts))
            texts += _faces(rule)
        rows.append(np.maximum.reduceat(vectors(texts) @ meanings.T, firsts))
    return np.vstack(rows)


def _most_overlap(terms: set[str], holders: Mapping[str, np.ndarray], count: int) -> Scores:
    """For each of so many rules, what its overlap with these terms would be if it had no others."""
    shared, whole = np.zeros(count, np.float32), 0.0
    for term in sorted(terms):
        own = holders.get(term, np.zeros(0, int))
        whole += (weight := math.log(1 + count / max(1, len(own))) ** 2)
        shared[own] += weight
    return np.asarray(np.sqrt(shared / (whole or 1)), np.float32)
