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
from extractors.offline.sequels import Sequels, reports_trouble
from extractors.offline.structure import stance
from extractors.schema import Item, Rejected, Said

LATER_IS_BETTER = 2.0  # what was said last is the likeliest to hold

_ALTERNATIVE = re.compile(
    r"(?i)\b(?:instead of|rather than) ((?:`[^`]*`|[^,;:.()—`*\n]|\.\w){3,120}?)(?= (?:because|since|so|which) |[,;—]|\.(?!\w)|$)"
)
_SAYS_HOW = re.compile(
    r"(?i)\b(?:us(?:e|ing)|with(?:out)?|via|in(?:to)?|on|as|by|from|instead|rather|prefer|switch|replace|move|keep|drop|remove"
    r"|only|always|never|no|not|must|should|because|since|so)\b|n['’]t\b"
)
_DEFERRED = re.compile(r"(?i)\b(?:later|defer\w*|follow-?up|for now|out of scope|separate PR|future)\b")


class Writer:
    def __init__(self, conversation: Conversation, weights: Weights) -> None:
        self.conversation = conversation
        self.weights = weights
        self.reversals = Reversals(conversation)
        self.replies = Replies(conversation)
        self.sequels = Sequels(conversation)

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
        answered = bool(others)
        if not choice:
            others = [one for one in others if one.number < stated.number or not self._was_overtaken(one)]
        outcome = None if retraction else self.sequels.last_word(quoted)
        if outcome and any(one.turn is outcome.turn for one in others):
            outcome = None
        shown = [quoted, *(passage(conversation, one) for one in [*others, retraction, outcome] if one)]
        quotes = evidence.quote(conversation, [one for one in [stated, retraction, *point.sentences] if one])
        kind = "ruled_out" if retraction else kinds.classify(conversation, point, best, self.weights)
        if kind == "open_question" and stated.turn.role == "user" and stated.asks and answered:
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
            last_mention=self.sequels.last_mention(quoted, max((one.last for one in shown), key=_number)),
        )

    def clearest(self, point: Cluster) -> Ranked | None:
        """The member that puts the point best, of those that still stand."""

        def appeal(member: Ranked) -> float:
            measures = member.measures
            put = probability(measures["substance"]) * probability(measures["clarity"]) * float(member.chance**0.7)
            return put * (1 + LATER_IS_BETTER * measures["late"])

        members = [one for one in point.members[:6] if self._can_quote(one.sentence)]
        standing = [one for one in members if not self.reversals.of(one.sentence)]
        if members and members[0] not in standing:
            standing = [one for one in standing if one.sentence.number > members[0].sentence.number]
        first = min(standing[:3], key=lambda one: one.sentence.number, default=None)
        declared = [one for one in standing[:3] if one.sentence in self.conversation.declared]
        if first and _instructs(asked := passage(self.conversation, first.sentence)):
            own = [one for one in declared if one.sentence.turn.role == "agent"] if _only_sets_a_task(asked) else []
            return max(own, key=appeal, default=first)  # or else the agent's later words only repeat the user's
        return max(declared or standing or members, key=appeal, default=None)

    def _can_quote(self, sentence: Sentence) -> bool:
        """A passing remark is quoted only with what became of it."""
        if not _quotable(sentence) or self.replies.is_echo(sentence):
            return False
        if sentence in self.conversation.choices or self.reversals.of(sentence):
            return True
        quoted, sequels = passage(self.conversation, sentence), self.sequels
        if sequels.is_superseded(quoted):
            return False
        if sentence in self.conversation.declared or not sequels.is_passing(quoted):
            return True
        replies = self.replies.to(sentence)
        if reports_trouble(quoted.text):  # "yes, fix it" does not say that it was
            replies = [one for one in replies if stance(one.turn) == "objection"]
        return bool(replies or sequels.last_word(quoted))

    def _was_overtaken(self, reply: Sentence) -> bool:
        return self.sequels.is_passing(passage(self.conversation, reply))


def _number(sentence: Sentence) -> int:
    return sentence.number


def _instructs(quoted: Passage) -> bool:
    """The user says what to do. A question that only asks for advice decides nothing."""
    turn, text = quoted.first.turn, quoted.text
    if turn.role != "user":
        return False
    return bool(turn.asked or REQUESTS.search(text) or ("?" not in text and DIRECTS.search(text)))


def _only_sets_a_task(quoted: Passage) -> bool:
    """The user says what they want and not how, so the way that the agent picks is its own choice."""
    return not (quoted.first.turn.asked or _SAYS_HOW.search(quoted.text))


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
