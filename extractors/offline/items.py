"""Write a point as an item."""

import math
import re
from typing import cast

from extractors.offline import reasons
from extractors.offline.conversation import Conversation
from extractors.offline.learned import Weights, probability
from extractors.offline.points import Point
from extractors.offline.reasons import Reason
from extractors.offline.sentences import Sentence
from extractors.offline.statement import SELF_SUFFICIENT_TERMS, clip, compose, tidy
from extractors.offline.wording import own_words, wording
from extractors.schema import Evidence, Item, Kind, Rejected
from extractors.terms import terms

QUOTES = 3
MAX_QUOTE_CHARS = 400
LIKELY_REASON = 0.15
TRUSTED = 0.7

_ALTERNATIVE = re.compile(
    r"(?i)\b(?:instead of|rather than|au lieu de|plutôt que) ((?:`[^`]*`|[^,;:.()—`]|\.\w){3,90})"
)
_DEFERRED = re.compile(r"(?i)\b(?:later|defer\w*|follow-?up|for now|out of scope|separate PR|future)\b")
_PATH = re.compile(r"(?<![\w/.:-])(?:\.?[\w-]+/)*[\w-]+(?:\.[\w-]+)*\.[a-z]{1,5}\b")


def write(conversation: Conversation, point: Point, score: float, weights: Weights) -> Item:
    stated = clearest(conversation, point, weights)
    reason = _reason(conversation, stated, point, weights)
    separable = reason and reason.source is stated and len(terms(reason.rest)) >= SELF_SUFFICIENT_TERMS
    statement = compose(conversation, stated, reason.rest if reason and separable else stated.text)
    kind = conversation.declared.get(stated) or _kind(conversation, point, weights)
    evidence = _evidence(stated, point, reason)
    return Item(
        kind=kind,
        by="user" if min(point.sentences[:QUOTES], key=lambda one: one.number).turn.role == "user" else "agent",
        statement=statement,
        why=clip(tidy(reason.text, reason.source)) if reason else "",
        rejected=[Rejected(option=found.strip()) for found in _ALTERNATIVE.findall(stated.text) if kind == "decision"],
        files=_files(conversation, evidence),
        deferred=kind == "open_question" and bool(_DEFERRED.search(f"{stated.heading} {stated.text}")),
        trusted=score >= TRUSTED,
        score=round(score, 3),
        evidence=evidence,
    )


def clearest(conversation: Conversation, point: Point, weights: Weights) -> Sentence:
    def clarity(sentence: Sentence, chance: float) -> float:
        return probability(weights.clarity.logit(wording(conversation, sentence))) * math.sqrt(chance)

    declared = [member for member in point.members[:3] if member.sentence in conversation.declared]
    return max(declared or point.members[:5], key=lambda member: clarity(member.sentence, member.chance)).sentence


def _kind(conversation: Conversation, point: Point, weights: Weights) -> Kind:
    voters = [(own_words(conversation, member.sentence), member.chance) for member in point.members[:4]]
    votes = {
        kind: sum(probability(model.logit(features)) * chance for features, chance in voters)
        for kind, model in weights.kinds.items()
    }
    return cast(Kind, max(votes, key=votes.__getitem__))


def _reason(conversation: Conversation, stated: Sentence, point: Point, weights: Weights) -> Reason | None:
    scored = [
        (probability(weights.reason.logit(reason.features)), reason)
        for reason in reasons.candidates(conversation, stated, point.sentences)
    ]
    chance, best = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    return best if chance >= LIKELY_REASON else None


def _evidence(stated: Sentence, point: Point, reason: Reason | None) -> list[Evidence]:
    """The statement's source, the reason's, then the restatements. Sentences that touch make one quote."""
    runs: list[list[Sentence]] = []
    for sentence in dict.fromkeys([stated, *([reason.source] if reason else []), *point.sentences]):
        if run := next((run for run in runs if _extends(run, sentence)), None):
            run.append(sentence)
            run.sort(key=lambda one: one.start)
        elif len(runs) < QUOTES:
            runs.append([sentence])
    return [_quote(run[0], run[-1]) for run in runs]


def _extends(run: list[Sentence], sentence: Sentence) -> bool:
    touches = sentence.turn is run[0].turn and sentence.number in (run[0].number - 1, run[-1].number + 1)
    return touches and max(sentence.end, run[-1].end) - min(sentence.start, run[0].start) <= MAX_QUOTE_CHARS


def _quote(first: Sentence, last: Sentence) -> Evidence:
    turn = first.turn
    quote = turn.text[first.start : last.end]
    return Evidence(line=turn.line_at(first.start), quote=quote, offset=first.start, file=turn.file or None)


def _files(conversation: Conversation, evidence: list[Evidence]) -> list[str]:
    """The files that the quotes name and the session worked on."""
    named = dict.fromkeys(path for one in evidence for path in _PATH.findall(one.quote))
    return [path for path in named if path.rpartition("/")[2] in conversation.file_names]
