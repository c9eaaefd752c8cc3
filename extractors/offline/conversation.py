"""A conversation prepared for ranking."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from extractors.offline.choices import Choice, find_choices
from extractors.offline.cues import cues
from extractors.offline.forms import declared_kind
from extractors.offline.sentences import Sentence, split
from extractors.offline.structure import surroundings
from extractors.turns import Turn


class Conversation:
    def __init__(self, turns: list[Turn]) -> None:
        self.turns = turns
        self.sentences = split(turns)
        self.facts = surroundings(turns)
        self.cues = [cues(sentence.text) for sentence in self.sentences]
        self.declared = {one: kind for one in self.sentences if (kind := declared_kind(one))}
        self.by_turn: defaultdict[int, list[Sentence]] = defaultdict(list)
        self.by_block: defaultdict[int, list[Sentence]] = defaultdict(list)
        for sentence in self.sentences:
            self.by_turn[sentence.turn_number].append(sentence)
            self.by_block[sentence.block].append(sentence)
        self.choices: dict[Sentence, Choice] = {}
        for choice in find_choices(self.by_turn):
            self.choices[choice.reply] = self.choices[choice.taken] = choice
            self.cues[choice.reply.number].append("takes_up")
            self.cues[choice.taken.number].append("taken")
            for option in choice.passed_over:
                self.cues[option.number].append("passed_over")
        paths = (path for turn in turns if turn.tool for path in turn.tool.files)
        self.file_names = {path.replace("\\", "/").rpartition("/")[2] for path in paths}
        self.counts = Counter(term for sentence in self.sentences for term in sentence.terms)
        total = len(self.sentences) + 30
        self.rarity = {term: math.log(total / count) for term, count in self.counts.items()}
        self.masses = [self.mass(sentence.terms) or 1.0 for sentence in self.sentences]
        self._around: dict[Sentence, tuple[set[str], float]] = {}

    def mass(self, terms: Iterable[str]) -> float:
        return math.fsum(map(self.rarity.__getitem__, terms))  # exact, so that the order of a set cannot matter

    def likeness(self, left: set[str], right: set[str]) -> float:
        """Cosine of two sets of this conversation's terms, rare ones counting for more."""
        shared = left & right
        return self.mass(shared) / math.sqrt(self.mass(left) * self.mass(right)) if shared else 0.0

    def beside(self, sentence: Sentence, step: int) -> Sentence | None:
        """The sentence that many places on, if it is in the same turn."""
        number = sentence.number + step
        if 0 <= number < len(self.sentences) and self.sentences[number].turn is sentence.turn:
            return self.sentences[number]
        return None

    def around(self, sentence: Sentence) -> tuple[set[str], float]:
        """The terms of a sentence and its neighbours, and their mass: what it is about, even if it says only "that"."""
        if sentence not in self._around:
            neighbours = (self.beside(sentence, step) for step in (-1, 1))
            found = sentence.terms.union(*(other.terms for other in neighbours if other))
            self._around[sentence] = found, self.mass(found)
        return self._around[sentence]
