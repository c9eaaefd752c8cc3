"""Find the notes that share an item's rare words."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from extractors.schema import Item
from extractors.terms import terms
from recovery.workspace.notes import Note

# A small workspace says little about which words are rare, so it counts as if it had this many more notes.
UNSEEN_NOTES = 200


class _WordTerms(dict[str, tuple[str, ...]]):
    """A workspace repeats its words, and looking one up is far quicker than taking it apart again."""

    def __missing__(self, word: str) -> tuple[str, ...]:
        found = self[word] = tuple(sorted(terms(word)))
        return found


class NoteIndex:
    def __init__(self, notes: list[Note]) -> None:
        self.notes = notes
        self.holders: defaultdict[str, list[int]] = defaultdict(list)
        self._words = _WordTerms()
        for number, note in enumerate(notes):
            for term in set(self.terms_in_order(note.text)):
                self.holders[term].append(number)

    def terms_in_order(self, text: str) -> Iterable[str]:
        return chain.from_iterable(map(self._words.__getitem__, text.split()))

    def weight(self, term: str) -> float:
        """About 1 for a term that no note has, and near 0 for one that all have."""
        total = len(self.notes) + UNSEEN_NOTES
        return math.log(total / (len(self.holders.get(term, ())) + 2)) / math.log(total / 2)

    def mass(self, wanted: Iterable[str]) -> float:
        return math.fsum(map(self.weight, wanted))

    def best(self, wanted: set[str], count: int) -> list[int]:
        """The notes that hold most of the wanted terms. Rare terms count for more, and long notes for less."""
        held: defaultdict[int, float] = defaultdict(float)
        for term in sorted(wanted):
            weight = self.weight(term)
            for number in self.holders.get(term, ()):
                held[number] += weight
        return heapq.nlargest(count, held, key=lambda number: held[number] / (1200 + len(self.notes[number].text)))

    def nearest(self, item: Item, count: int) -> list[Note]:
        """The passages most likely to hold the item, best first, for a model to judge."""
        return [self.notes[number] for number in self.candidates(item, count)[:count]]

    def candidates(self, item: Item, count: int) -> list[int]:
        """By the item's own words and by everything that it quotes, in turn."""
        claim = terms(f"{item.statement} {item.why}")
        everything = claim.union(*(terms(cited.quote) for cited in item.evidence))
        rankings = (self.best(wanted, count) for wanted in (claim, everything, terms(item.statement)))
        ranked = sorted((rank, turn, n) for turn, found in enumerate(rankings) for rank, n in enumerate(found))
        return list(dict.fromkeys(number for _, _, number in ranked))

    def around(self, number: int, reach: int) -> list[int]:
        """The notes of the same file or commit, up to `reach` before and after."""
        near = range(max(number - reach, 0), min(number + reach + 1, len(self.notes)))
        return [other for other in near if other != number and self.notes[other].source == self.notes[number].source]
