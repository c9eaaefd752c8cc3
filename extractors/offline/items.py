"""Write a point as an item."""

import re

from extractors.offline import evidence, kinds, reasons
from extractors.offline.conversation import Conversation
from extractors.offline.learned import Weights, probability
from extractors.offline.points import Cluster, Ranked
from extractors.offline.reasons import Reason
from extractors.offline.reversals import Reversals
from extractors.offline.sentences import Sentence
from extractors.offline.statement import SELF_SUFFICIENT_TERMS, clip, compose, context, option, tidy
from extractors.schema import Item, Rejected
from extractors.terms import terms

TRUSTED = 0.7
POSSIBLE_REASON = 0.07
LIKELY_REASON = 0.4
CLEAR_ALONE = 0.88

_CLAUSE = r"((?:`[^`]*`|[^,;:.()—`]|\.\w){3,120})"
_ALTERNATIVE = re.compile(rf"(?i)\b(?:instead of|rather than|au lieu de|plutôt que) {_CLAUSE}")
_BECAUSE = re.compile(r" (?:because|since|so|which|and then) .*")
_TRADEOFF = re.compile(
    rf"(?i)\b(?:(?:the )?(?:only )?(?:cost|trade-?off|downside|price)(?: is|:)|at the cost of) {_CLAUSE}"
)
_DEFERRED = re.compile(r"(?i)\b(?:later|defer\w*|follow-?up|for now|out of scope|separate PR|future)\b")


class Writer:
    def __init__(self, conversation: Conversation, weights: Weights) -> None:
        self.conversation = conversation
        self.weights = weights
        self.reversals = Reversals(conversation)

    def write(self, point: Cluster, score: float) -> Item:
        conversation = self.conversation
        best = self.clearest(point)
        stated = best.sentence
        chance, reason = self._reason(stated, point)
        separable = reason and reason.source is stated and len(terms(reason.rest)) >= SELF_SUFFICIENT_TERMS
        stands_alone = _clarity(best) >= CLEAR_ALONE or (stated in conversation.declared and chance >= LIKELY_REASON)
        retraction = self.reversals.of(stated)
        sources = [stated, retraction, reason.source if reason else None, *point.sentences]
        quotes = evidence.quote(conversation, [sentence for sentence in sources if sentence])
        item = Item(
            kind=kinds.classify(conversation, point, best, self.weights),
            by="user" if self._came_from_user(point, stated) else "agent",
            statement=compose(conversation, stated, reason.rest if reason and separable else stated.text),
            why=clip(tidy(reason.text, reason.source)) if reason else "",
            why_is_guess=reason is not None and chance < LIKELY_REASON,
            context="" if stands_alone else context(conversation, stated),
            files=evidence.files_named(conversation, quotes),
            trusted=score >= TRUSTED,
            score=round(score, 3),
            evidence=quotes,
        )
        if retraction:
            # Which of its words were taken back is a guess, so a reversal is never trusted.
            item.kind, item.statement, item.trusted = "ruled_out", f"Later reversed: {item.statement}", False
            item.why, item.why_is_guess = clip(tidy(retraction.text, retraction)), False
        elif stated.turn.abandoned:
            item.kind, item.statement, item.trusted = "ruled_out", f"On a rewound branch: {item.statement}", False
        elif item.kind == "decision":
            item.rejected = self._rejected(point, stated)
            item.tradeoff = next((found[1] for one in quotes if (found := _TRADEOFF.search(one.quote))), "").strip("* ")
        elif item.kind == "open_question":
            item.deferred = bool(_DEFERRED.search(f"{stated.heading} {stated.text}"))
        return item

    def clearest(self, point: Cluster) -> Ranked:
        """The member that puts the point best, of those that still stand."""

        def appeal(member: Ranked) -> float:
            return probability(member.measures["substance"]) * _clarity(member) * float(member.chance**0.7)

        members = point.members[:6]
        standing = [one for one in members if not one.sentence.turn.abandoned and not self.reversals.of(one.sentence)]
        if members[0] not in standing:
            standing = [one for one in standing if one.sentence.number > members[0].sentence.number]
        declared = [one for one in standing[:3] if one.sentence in self.conversation.declared]
        return max(declared or standing or members, key=appeal)

    def _reason(self, stated: Sentence, point: Cluster) -> tuple[float, Reason | None]:
        scored = [
            (probability(self.weights.reason.logit(reason.features)), reason)
            for reason in reasons.candidates(self.conversation, stated, point.sentences)
        ]
        chance, best = max(scored, key=lambda pair: pair[0], default=(0.0, None))
        return chance, best if chance >= POSSIBLE_REASON else None

    def _came_from_user(self, point: Cluster, stated: Sentence) -> bool:
        first = min(point.sentences[:3], key=lambda one: one.number)
        return stated.turn.role == "user" or stated in self.conversation.choices or first.turn.role == "user"

    def _rejected(self, point: Cluster, stated: Sentence) -> list[Rejected]:
        options = [_BECAUSE.sub("", found).strip() for found in _ALTERNATIVE.findall(stated.text)]
        for sentence in point.sentences[:3]:
            if choice := self.conversation.choices.get(sentence):
                options += [clip(option(self.conversation, other), 120) for other in choice.passed_over]
        return [Rejected(option=text) for text in dict.fromkeys(options)]


def _clarity(member: Ranked) -> float:
    return probability(member.measures["clarity"])
