"""Standing rules in the user's own typed words. Each is an excerpt of its own, and comes before the others.

They are too rare to have been judged in number, so they are not trusted. Every test errs towards leaving one out.
"""

import re
from collections.abc import Iterator

from extractors.offline.cues import normalise
from extractors.offline.pasted import is_typed
from extractors.offline.sentences import Sentence, one_by_one, split, stated_reason
from extractors.schema import Evidence, Item, Said
from extractors.terms import terms
from extractors.turns import Turn

SCORE = 0.9
MAX_MESSAGE_CHARS = 800  # a longer one is a specification or a prepared prompt, whose rules are for its task
MAX_RULE_CHARS = 260
MIN_TERMS = 2

# Verbs of how work is done. "Always show the total" specifies the feature at hand, and "always fails" reports a fault.
_PRACTICE = (
    r"(?:use|run|commit|push|force[- ]push|merge|rebase|amend|squash|branch|deploy|publish|release|write|add|edit|modify"
    r"|touch|change|ask|check|test|verify|create|store|save|log|skip|delete|remove|import|call|keep|prefer|put|make|mock"
    r"|hard-?code|install|pin|follow|update|include|mention|disable|bypass|expose|send|try|document|name|format|work)\b"
)
_OPENING = r"(?:(?:and|also|but|no|ok|okay|please|remember|important|note|rule|btw)\b[,:.!]? +(?:to |that )?)*"
_LASTING = r"(?:from now on|going forward|in (?:the )?future|as a rule)"
_SCOPE = r"(?:in this (?:repo|repository|project|codebase),? )?"
_BIDS = r"(?:(?:we|you) (?:should|must) )?"
_RULE = re.compile(
    rf"{_OPENING}{_SCOPE}(?:"
    rf"{_BIDS}(?:never(?: ever)?|always) |we never |(?:we|you) must not |(?:don't|do not) ever "
    rf"|(?:from now on|going forward|as a rule),? (?:please |we )?{_BIDS}(?:always |never |only |don't |do not )?"
    rf"|in (?:the )?future,? (?:please )?(?:always|never|don't|do not) "
    rf"|(?=.*\b(?:from now on|going forward)\W*$)(?:don't |do not |only )?"
    rf"){_PRACTICE}(?P<object>.*)"
)
_POINTS_ELSEWHERE = re.compile(
    r"\b(?:this(?! (?:repo|repository|project|codebase)\b)|that|these|those|it|its|them|they|here|there|above|below"
    r"|both|same|such|ones?|either|option|latter|former|the (?:new|old|other|first|second))\b"
)
_PASSING = re.compile(
    r"\b(?:now(?! on)|today|yet|until|this (?:time|task|session|pr|branch|run|change)|for the moment|maybe|perhaps"
    r"|probably|i think|i guess|or not|right\W*$)\b|\?"
)
_QUALIFIES = re.compile(r"\W*(?:except|unless|but|only|at least|well|or|just for|for now)\b")
_WITHDRAWS = re.compile(
    r"\b(?:(?:scratch|forget|ignore|disregard|undo) (?:that|this|what|my)|never ?mind|take (?:that|it) back)"
)
_RELENTS = re.compile(
    r"\b(?:actually|after all|instead|fine|ok(?:ay)?|allowed|can|may|go ahead|forget|ignore|drop|exception|no longer"
    r"|any ?more|no need|stop|switch|changed my mind|second thoughts?|from now on|going forward)\b"
)
_FORBIDS = re.compile(r"\b(?:never|not|don't|dont|no)\b")
_REASON = re.compile(r"\b(?:because|since|so that|otherwise)\b|[:;] | - ")


def rule_item(rule: Sentence) -> Item:
    quoted = Evidence(line=rule.turn.line_at(rule.start), quote=rule.quote, offset=rule.start)
    why, said = stated_reason(rule), [Said(speaker="user", text=rule.quote, line=quoted.line)]
    return Item(kind="constraint", by="user", statement=rule.quote, why=why, score=SCORE, evidence=[quoted], said=said)


def only_rules(line: Sentence, rules: list[Sentence]) -> bool:
    starts = {rule.start for rule in rules if rule.turn is line.turn}
    return bool(starts) and all(sentence.start in starts for sentence in one_by_one(line))


def standing_rules(turns: list[Turn]) -> Iterator[Sentence]:
    lines = split([turn for turn in turns if turn.role == "user" and not turn.abandoned])
    typed = [sentence for line in lines if is_typed(line) for sentence in one_by_one(line)]
    for number, sentence in enumerate(typed):
        if (subject := _subject(sentence)) and not _taken_back(sentence, subject, typed[number + 1 :]):
            yield sentence


def _subject(sentence: Sentence) -> set[str]:
    """The terms of what a rule is about; none if the sentence is no rule that stands by itself."""
    turn, text = sentence.turn, normalise(sentence.text)
    if turn.asked or turn.via == "command" or len(turn.text) > MAX_MESSAGE_CHARS or len(text) > MAX_RULE_CHARS:
        return set()
    scoped_by_lead = sentence.shape != "prose" and not re.search(rf"(?i)\brules?\b|{_LASTING}", sentence.lead)
    found = _RULE.match(text)
    if not found or scoped_by_lead or text.endswith((":", ",")) or _PASSING.search(text):
        return set()
    about = _REASON.split(found["object"])[0]
    if _POINTS_ELSEWHERE.search(about) or len(sentence.terms) < MIN_TERMS:
        return set()
    return terms(re.sub(_LASTING, "", about))


def _taken_back(rule: Sentence, subject: set[str], later: list[Sentence]) -> bool:
    following = next((one.turn for one in later if one.turn is not rule.turn), None)
    if later and later[0].turn is rule.turn and _QUALIFIES.match(normalise(later[0].text)):
        return True
    for one in later:
        text, shared = normalise(one.text), subject & one.terms
        if _WITHDRAWS.search(text) and (shared or one.turn is rule.turn or one.turn is following):
            return True
        opposite = bool(_FORBIDS.search(text)) != bool(_FORBIDS.search(normalise(rule.text)))
        if (
            one.turn is not rule.turn
            and shared
            and (_RELENTS.search(text) or (opposite and 2 * len(shared) >= len(subject)))
        ):
            return True
    return False
