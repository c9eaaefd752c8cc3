"""Ask of each item whether the workspace already knows it."""

import math
from collections import Counter, defaultdict

from extractors.schema import Item, WorkspaceCheck
from extractors.terms import terms
from recovery.workspace.notes import Note

POINT_COVERAGE = 0.5
REASON_COVERAGE = 0.35
OUTCOME_COVERAGE = 0.4
POINT_ALONE_COVERAGE = 0.75
MIN_TERMS = 5


class NoteIndex:
    def __init__(self, notes: list[Note]) -> None:
        self.notes = notes
        self.holders: defaultdict[str, list[int]] = defaultdict(list)
        for number, note in enumerate(notes):
            for term in terms(note.text):
                self.holders[term].append(number)

    def weight(self, term: str) -> float:
        return math.log((len(self.notes) + 200) / (len(self.holders.get(term, ())) + 2))

    def coverage(self, wanted: set[str]) -> dict[int, float]:
        """For each note that has any, the share of the wanted terms that it holds, rare terms counting for more."""
        total = sum(map(self.weight, wanted))
        held: Counter[int] = Counter()
        for term in wanted:
            held.update(dict.fromkeys(self.holders.get(term, ()), self.weight(term) / total))
        return dict(held)

    def nearest(self, item: Item, count: int) -> list[Note]:
        """The passages most likely to hold the item, best first, for a model to judge."""
        shares = self.coverage(terms(" ".join([item.statement, item.why, *(cited.quote for cited in item.evidence)])))
        return [self.notes[number] for number in sorted(shares, key=lambda number: -shares[number])[:count]]


def check_item(item: Item, index: NoteIndex) -> WorkspaceCheck:
    """A record needs the point, in any of the ways that the session put it, and its reason in the same place."""
    reason = terms(item.why) - terms(item.statement)
    of_reason = index.coverage(reason)
    of_point: dict[int, float] = {}
    for wording in (item.statement, *(evidence.quote for evidence in item.evidence)):
        if len(point := terms(wording)) >= MIN_TERMS:
            for number, share in index.coverage(point).items():
                of_point[number] = max(of_point.get(number, 0), share)
    best = max(of_point, key=lambda number: of_point[number] + of_reason.get(number, 0), default=None)
    if best is None or of_point[best] < OUTCOME_COVERAGE:
        return WorkspaceCheck(status="absent")
    note = index.notes[best]
    if reason:
        recorded = of_point[best] >= POINT_COVERAGE and of_reason.get(best, 0) >= REASON_COVERAGE
    else:
        recorded = of_point[best] >= POINT_ALONE_COVERAGE
    return WorkspaceCheck(status="recorded" if recorded else "outcome_only", where=note.where, passage=note.text)
