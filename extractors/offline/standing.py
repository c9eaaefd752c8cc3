"""How the rest of the conversation treats a sentence: who echoes it, how late, and in what company."""

import heapq
import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator

from extractors.offline.conversation import Conversation
from extractors.offline.learned import Linear, probability
from extractors.offline.sentences import Sentence
from extractors.terms import terms

CANDIDATES = 90
HOPELESS = -3.8  # a logit
DECLARED = 20
ECHO = 0.3  # the likeness from which one sentence repeats another
_COMMON_TERM = 60  # a term in more sentences than this finds no echo, and would cost the most time


def measure(
    conversation: Conversation, wordings: list[set[str]], wording: Linear, substance: Linear, clarity: Linear
) -> Iterator[tuple[Sentence, dict[str, float]]]:
    """The likeliest sentences, each with what is known of it."""
    standing = _Standing(conversation, [wording.logit(features) for features in wordings])
    for rank, sentence in enumerate(standing.candidates):
        features = wordings[sentence.number]
        alone = {"substance": substance.logit(features), "clarity": clarity.logit(features)}
        yield sentence, standing.measures(sentence, rank) | alone


class _Standing:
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
        self._spoken = [
            number for number, said in conversation.by_turn.items() if said[0].turn.role in ("user", "agent")
        ]
        self._turn_best = {n: max(logits[one.number] for one in said) for n, said in conversation.by_turn.items()}
        self._asked = [number for number in self._spoken if conversation.turns[number].role == "user"]
        calls = (turn.tool for turn in conversation.turns if turn.tool)
        self._committed = terms(" ".join(call.target for call in calls if "git commit" in call.target))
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
            "committed_words": conversation.mass(sentence.terms & self._committed) / mass,
            "requests": len(self._asked),
            "edits_after": len(self._edited) - bisect(self._edited, sentence.turn_number),
            f"role:{sentence.turn.role}": 1,
            f"shape:{sentence.shape}": 1,
            **{f"cue:{cue}": 1 for cue in conversation.cues[sentence.number]},
            **dict.fromkeys(conversation.facts[sentence.turn_number], 1),
            **self._company(sentence),
            **self._dialogue(sentence),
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

    def _dialogue(self, sentence: Sentence) -> dict[str, float]:
        """How weighty the messages on either side are, and how closely this sentence bears on them."""
        measures = {}
        for name, numbers in (("message", self._spoken), ("request", self._asked)):
            before, after = bisect(numbers, sentence.turn_number - 1), bisect(numbers, sentence.turn_number)
            for side, near in (("last", numbers[before - 1 : before]), ("next", numbers[after : after + 1])):
                said = self.conversation.by_turn[near[0]][:12] if near else []
                shared = sentence.terms & set().union(*(other.terms for other in said))
                measures[f"{side}_{name}_best"] = self._turn_best[near[0]] if near else -9.0
                measures[f"{side}_{name}_shared"] = self.conversation.mass(shared)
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
