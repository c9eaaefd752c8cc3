"""How the rest of the conversation treats a sentence: who echoes it, how late, and in what company."""

import heapq
import math
from bisect import bisect
from collections import Counter, defaultdict

from extractors.offline.conversation import Conversation
from extractors.offline.learned import probability
from extractors.offline.sentences import Sentence

CANDIDATES = 70
HOPELESS = -3.8  # a logit
DECLARED = 20
ECHO = 0.3  # the likeness from which one sentence repeats another
_COMMON_TERM = 60  # a term in more sentences than this finds no echo, and would cost the most time


class Standing:
    def __init__(self, conversation: Conversation, logits: list[float]) -> None:
        self.conversation = conversation
        self.logits = logits
        self.chances = [probability(logit) for logit in logits]
        hopeful = (one for one in conversation.sentences if logits[one.number] > HOPELESS)
        self.candidates = heapq.nlargest(CANDIDATES, hopeful, key=lambda one: logits[one.number])
        self.candidates += [one for one in conversation.declared if one not in self.candidates][-DECLARED:]
        self._norms = [math.sqrt(mass) for mass in conversation.masses]
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        self._topic: defaultdict[str, float] = defaultdict(float)
        self._user_terms: set[str] = set()
        for one in conversation.sentences:
            for term in one.terms:
                self._holders[term].append(one.number)
                self._topic[term] += self.chances[one.number]
            if one.turn.role == "user" and len(one.turn.text) < 1500:
                self._user_terms |= one.terms
        self._edited = [at for at, turn in enumerate(conversation.turns) if turn.tool and turn.tool.action == "edit"]

    def measures(self, sentence: Sentence, rank: int) -> dict[str, float]:
        conversation, logit = self.conversation, self.logits[sentence.number]
        mass = conversation.masses[sentence.number]
        own = self.chances[sentence.number]
        topic = math.fsum((self._topic[term] - own) / conversation.counts[term] ** 0.5 for term in sentence.terms)
        return {
            "logit": logit,
            "rank": rank,
            "behind_best": self.logits[self.candidates[0].number] - logit,
            "sentences": len(conversation.sentences),
            "late": sentence.number / len(conversation.sentences),
            "terms": len(sentence.terms),
            "characters": len(sentence.text),
            "turn_length": len(sentence.turn.text),
            "rarity": mass / (len(sentence.terms) or 1),
            "topic": topic / (len(sentence.terms) + 2),
            "users_words": conversation.mass(sentence.terms & self._user_terms) / mass,
            "edits_after": len(self._edited) - bisect(self._edited, sentence.turn_number),
            f"role:{sentence.turn.role}": 1,
            f"shape:{sentence.shape}": 1,
            **{f"cue:{cue}": 1 for cue in conversation.cues[sentence.number]},
            **dict.fromkeys(conversation.facts[sentence.turn_number], 1),
            **self._company(sentence),
            **self._echoes(sentence),
        }

    def _company(self, sentence: Sentence) -> dict[str, float]:
        conversation, logits = self.conversation, self.logits
        measures = {}
        for name, step in (("previous", -1), ("next", 1)):
            other = conversation.beside(sentence, step)
            measures[name] = logits[other.number] if other else -9.0
        groups = {"block": conversation.by_block[sentence.block], "turn": conversation.by_turn[sentence.turn_number]}
        for name, group in groups.items():
            others = [logits[other.number] for other in group if other is not sentence]
            measures[f"{name}_best"] = max(others, default=-9.0)
            measures[f"{name}_above"] = sum(other > logits[sentence.number] for other in others)
            measures[f"{name}_mean"] = sum(others) / len(others) if others else -9.0
        return measures

    def _echoes(self, sentence: Sentence) -> dict[str, float]:
        conversation = self.conversation
        shared: defaultdict[int, float] = defaultdict(float)
        for term in sorted(sentence.terms):
            if len(holders := self._holders[term]) <= _COMMON_TERM:
                for number in holders:
                    shared[number] += conversation.rarity[term]
        measures: defaultdict[str, float] = defaultdict(float)
        echoes: Counter[str] = Counter()
        for number, mass in shared.items():
            other = conversation.sentences[number]
            likeness = mass / (self._norms[number] * self._norms[sentence.number])
            if other.turn is sentence.turn or likeness < ECHO / 2:
                continue
            when = "later" if number > sentence.number else "earlier"
            for name in (f"{when}_{other.turn.role}", when):
                measures[f"like_{name}"] = max(measures[f"like_{name}"], likeness)
            measures["echo_best"] = max(measures["echo_best"], likeness * self.chances[number])
            if when == "later" and (
                "concession" in conversation.cues[number] or "dropped" in conversation.cues[number]
            ):
                measures["doubted_later"] = max(measures["doubted_later"], likeness)
            if likeness >= ECHO:
                echoes[f"echoes_{when}"] += 1
                measures["echo_weight"] += likeness * self.chances[number]
                measures["last_echo"] = max(measures["last_echo"], number / len(conversation.sentences))
        return {**measures, **echoes}
