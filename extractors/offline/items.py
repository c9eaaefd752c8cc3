"""Write a group of sentences as an excerpt: a quotation with what was said back, and no words of ours."""

import re

from extractors.offline import evidence, kinds
from extractors.offline.conversation import Conversation
from extractors.offline.cues import DIRECTS, REQUESTS
from extractors.offline.learned import Weights, probability
from extractors.offline.passages import Passage, joined, passage
from extractors.offline.pasted import is_typed
from extractors.offline.points import Cluster, Ranked
from extractors.offline.replies import Replies
from extractors.offline.reversals import Reversals
from extractors.offline.sentences import Sentence, stated_reason
from extractors.schema import Item, Rejected, Said

_ALTERNATIVE = re.compile(
    r"(?i)\b(?:instead of|rather than) ((?:`[^`]*`|[^,;:.()—`*\n]|\.\w){3,120}?)(?= (?:because|since|so|which) |[,;—]|\.(?!\w)|$)"
)
_DEFERRED = re.compile(r"(?i)\b(?:later|defer\w*|follow-?up|for now|out of scope|separate PR|future)\b")


class Writer:
    def __init__(self, conversation: Conversation, weights: Weights) -> None:
        self.conversation = conversation
        self.weights = weights
        self.reversals = Reversals(conversation)
        self.replies = Replies(conversation)

    def write(self, point: Cluster, score: float) -> Item | None:
        """None when no sentence of the group can be quoted without misleading."""
        conversation = self.conversation
        if not (best := self.clearest(point)):
            return None
        choice = conversation.choices.get(best.sentence)
        stated = choice.taken if choice else best.sentence
        quoted = passage(conversation, stated)
        retraction = self.reversals.of(stated)
        others = [choice.reply] if choice else [*self.replies.answered_by(stated), *self.replies.to(stated)]
        others += self.replies.second_thoughts(stated)
        shown = [quoted, *(passage(conversation, one) for one in [*others, retraction] if one)]
        quotes = evidence.quote(conversation, [one for one in [stated, retraction, *point.sentences] if one])
        kind = "ruled_out" if retraction else kinds.classify(conversation, point, best, self.weights)
        if kind == "open_question" and stated.turn.role == "user" and stated.asks and others:
            return None  # it was answered
        return Item(
            kind=kind,
            by="user" if choice or stated.turn.role == "user" else "agent",
            statement=quoted.text,
            why="" if retraction else stated_reason(stated),
            rejected=_passed_over(stated) if kind == "decision" else [],
            files=evidence.files_named(conversation, quotes),
            deferred=kind == "open_question" and bool(_DEFERRED.search(f"{stated.heading} {stated.text}")),
            score=round(score, 3),
            evidence=quotes,
            said=_exchange(shown),
        )

    def clearest(self, point: Cluster) -> Ranked | None:
        """The member that puts the point best, of those that still stand."""

        def appeal(member: Ranked) -> float:
            measures = member.measures
            return probability(measures["substance"]) * probability(measures["clarity"]) * float(member.chance**0.7)

        members = [one for one in point.members[:6] if _quotable(one.sentence)]
        standing = [one for one in members if not self.reversals.of(one.sentence)]
        if members and members[0] not in standing:
            standing = [one for one in standing if one.sentence.number > members[0].sentence.number]
        first = min(standing[:3], key=lambda one: one.sentence.number, default=None)
        if first and _instructs(passage(self.conversation, first.sentence)):
            return first  # the agent's later words only repeat the user's
        declared = [one for one in standing[:3] if one.sentence in self.conversation.declared]
        return max(declared or standing or members, key=appeal, default=None)


def _instructs(quoted: Passage) -> bool:
    """The user says what to do. A question that only asks for advice decides nothing."""
    turn, text = quoted.first.turn, quoted.text
    if turn.role != "user":
        return False
    return bool(turn.asked or REQUESTS.search(text) or ("?" not in text and DIRECTS.search(text)))


def _passed_over(sentence: Sentence) -> list[Rejected]:
    """What the sentence itself sets aside, in its own words."""
    return [] if sentence.asks else [Rejected(option=words.strip()) for words in _ALTERNATIVE.findall(sentence.quote)]


def _quotable(sentence: Sentence) -> bool:
    """Pasted text has no known speaker, and no words show that a branch was rewound."""
    return sentence.whole and not sentence.turn.abandoned and (sentence.turn.role != "user" or is_typed(sentence))


def _exchange(passages: list[Passage]) -> list[Said]:
    said: list[Said] = []
    for one in joined(passages):
        turn = one.first.turn
        if turn.asked and (question := Said(speaker="agent", text=turn.asked, line=turn.line)) not in said:
            said.append(question)
        said.append(one.said)
    return said
