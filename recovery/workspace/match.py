"""Measure how far a passage gives an item's point, and apart from that its reason."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from extractors.schema import Item
from extractors.terms import terms
from recovery.workspace.index import NoteIndex
from recovery.workspace.notes import Note, is_doc

CANDIDATES = 4  # by each way of asking
COMMIT_REACH = 12  # paragraphs
BESIDE_COVERAGE = 0.35  # of the reason, for another paragraph to count as giving it
LEAST_POINT = 0.1
MUCH_OF_POINT, MOST_OF_POINT = 0.45, 0.75
MIN_PHRASES = 3  # pairs of neighbouring terms
RARE = 0.7  # of a term's weight
MIN_MASS = 3.0  # a few words are found anywhere, so no text counts as shorter than this

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[。！？]|\n\s{0,80}+[-*|]\s|\n\n")
_CLAUSE_END = re.compile(
    rf"{_SENTENCE_END.pattern}|[;:] | [—–] |[；：，]| (?=(?:because|since|so|otherwise|to avoid|to prevent|which) )"
)
_LIST_ENTRY = re.compile(r"(?m)^[\s/#]{0,80}+(?:[-|]|\d+\.)\s")
_EXPLAINS = re.compile(
    r"(?i)\b(?:because|since|so|otherwise|avoids?|prevents?|would|why|reason|rationale|due to|caus\w+|previously"
    r"|can't|cannot|parce|car|sinon|porque|weil)\b|因为|因為|否则|否則|避免|所以|ため|ので"
)
_OPENS_A_REASON = re.compile(r"(?i)\W*(?:why|because|reason|rationale|the reason|otherwise)\b")


@dataclass(slots=True)
class Match:
    notes: list[Note]  # where the point is, then where its reason is if that is elsewhere
    measures: dict[str, float]

    @property
    def text(self) -> str:
        return "\n\n".join(note.text.strip() for note in self.notes)

    @property
    def has_both(self) -> bool:
        """Something of the point and something of its reason. No amount of the one makes up for the other."""
        measures = self.measures
        return measures["point"] >= LEAST_POINT and bool(measures["reason"] or measures["no_reason_given"])


class Matcher:
    def __init__(self, item: Item, index: NoteIndex) -> None:
        self.item, self.index = item, index
        self.point = terms(item.statement.replace(item.why, ""))  # an excerpt holds its own reason
        self.reason = terms(item.why) - self.point
        quotes = [cited.quote for cited in item.evidence]
        self.quoted = [terms(sentence) for quote in quotes for sentence in _SENTENCE_END.split(quote)]
        self.everything = self.point.union(self.reason, *self.quoted)
        self.pairs = set().union(*map(self._pairs, [item.statement, item.why, *quotes]))

    def matches(self) -> Iterator[Match]:
        for number in self.index.candidates(self.item, CANDIDATES):
            notes = [self.index.notes[number], *self._reason_beside(number)]
            yield Match(notes, self._measures(notes))

    def shows_outcome(self, match: Match) -> bool:
        """Does one sentence there say much of the point? Its words strewn over a paragraph show only the topic."""
        phrases = self._pairs(self.item.statement)
        for sentence in _SENTENCE_END.split(match.notes[0].text):
            share = self._share(self.point, terms(sentence))
            if share >= MOST_OF_POINT or (
                share >= MUCH_OF_POINT and len(phrases & self._pairs(sentence)) >= MIN_PHRASES
            ):
                return True
        return False

    def _reason_beside(self, number: int) -> list[Note]:
        """A doc's next or last paragraph, or any paragraph of a commit message, may give the reason."""
        note = self.index.notes[number]
        reach = COMMIT_REACH if not note.line else int(is_doc(note.source))
        lacking = self.reason - terms(note.text)

        def gives(other: int) -> float:
            text = self.index.notes[other].text
            announced = other == number + 1 and bool(_OPENS_A_REASON.match(text))
            return self._share(self.reason, lacking & terms(text)) * (3 if announced else 1)

        best = max(self.index.around(number, reach), key=gives, default=None)
        return [] if best is None or gives(best) < BESIDE_COVERAGE else [self.index.notes[best]]

    def _share(self, wanted: set[str], held: set[str]) -> float:
        return self.index.mass(wanted & held) / max(self.index.mass(wanted), MIN_MASS)

    def _pairs(self, text: str) -> set[tuple[str, str]]:
        return set(pairwise(self.index.terms_in_order(text)))

    def _measures(self, notes: list[Note]) -> dict[str, float]:
        mass = self.index.mass
        text = "\n\n".join(note.text for note in notes)
        held = terms(text)
        shared = held & self.everything
        quoted = [*sorted((self._share(wanted, held) for wanted in self.quoted), reverse=True), 0.0, 0.0]
        point, reason = self._share(self.point, terms(notes[0].text)), self._share(self.reason, held)
        return {
            "point": point,
            "reason": reason,
            "both": math.sqrt(point * reason) if self.reason else point,
            "no_reason_given": not self.reason,
            "point_without_reason_given": 0 if self.reason else point,
            "second_quote": quoted[1],
            "everything": self._share(self.everything, held),
            "shared_mass": math.log1p(mass(shared)),
            "shared_pairs": math.log1p(len(self.pairs & self._pairs(text))),
            "shared_rare": math.log1p(sum(self.index.weight(term) > RARE for term in shared)),
            "beyond_point": math.log1p(mass(shared - self.point)),
            "length": math.log1p(len(held)),
            "one_clause": _parts(_CLAUSE_END, text) < 2,
            "one_sentence": _parts(_SENTENCE_END, text) < 2,
            "explains": bool(_EXPLAINS.search(text)),
            "list": len(_LIST_ENTRY.findall(text)) > 2,
            "recent": notes[0].recent,
            "two_notes": len(notes) > 1,
        }


def _parts(end: re.Pattern[str], text: str) -> int:
    return sum(len(terms(part)) > 1 for part in end.split(text))
