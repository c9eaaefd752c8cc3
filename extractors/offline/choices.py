"""Tie a user's "option 2" or "yes" to the words that it accepts."""

import re
from dataclasses import dataclass

from extractors.offline.cues import ASSENT, cues
from extractors.offline.sentences import Sentence

MAX_REPLY_CHARS = 300

_NAME = r"(?:option|approach|alternative|plan|solution|path|fix|方案|選項|选项)\s*#?"
_OFFERED = re.compile(rf"(?i:{_NAME})([1-9A-E])\b|\(?([1-9A-E])[.):]\s")
_PICKED = re.compile(
    rf"(?i:{_NAME})([1-9A-Ea-e])\b|(?i:go(?:ing)? with|do|pick|prefer|like|use|take)\s+#?([1-9B-E])(?![\w.]\w)"
    r"|^\W*+(?i:yes|yeah|ok)?\W*+([1-9A-Ea-e])\W*+(?i:please)?\W*+$"
)
_PROPOSAL = re.compile(
    r"(?i)^(?!.*, or )(?:recommendation|.*\b(?:(?:i|i['’]d|i would|my) (?:recommend|suggest|propos)"
    r"|i['’]d (?:go|use|keep|lean|do)|want me to|shall i|should i))"
)


@dataclass(slots=True)
class Choice:
    reply: Sentence
    taken: Sentence
    passed_over: list[Sentence]


def find_choices(by_turn: dict[int, list[Sentence]]) -> list[Choice]:
    choices = []
    offer: list[Sentence] = []
    for sentences in by_turn.values():
        turn = sentences[0].turn
        if turn.role == "agent":
            offer = sentences
        elif turn.role == "user":
            if len(turn.text) <= MAX_REPLY_CHARS and not turn.asked and (choice := _choice(sentences[0], offer)):
                choices.append(choice)
            offer = []
    return choices


def _choice(reply: Sentence, offer: list[Sentence]) -> Choice | None:
    picked = _PICKED.search(reply.text)
    if picked:
        options = _options(offer)
        taken = options.pop(next(filter(None, picked.groups())).upper(), None)
        named = taken is not None and not taken.marker[:1].isdigit()
        # A plain numbered list may be steps or findings: the others were then not turned down.
        alternatives = named or (taken is not None and "option" in f"{taken.lead} {taken.heading}".lower())
        return Choice(reply, taken, list(options.values()) if alternatives else []) if taken else None
    if ASSENT.match(reply.text):
        proposals = [one for one in offer if len(one.terms) >= 4 and _PROPOSAL.search(one.text)]
        proposals.sort(key=lambda one: "choice" in cues(one.text))
        return Choice(reply, proposals[-1], []) if proposals else None
    return None


def _options(offer: list[Sentence]) -> dict[str, Sentence]:
    """By label. Options that are called so win over a numbered list, and a later list over an earlier one."""
    named: dict[str, Sentence] = {}
    numbered: dict[str, Sentence] = {}
    for sentence in offer:
        text = f"{sentence.marker} " if sentence.marker[:1].isdigit() else sentence.text.lstrip("| ")
        if sentence.place == 0 and (match := _OFFERED.match(text)):
            if match[1]:
                named.setdefault(match[1], sentence)
            else:
                numbered = {**({} if match[2] in "1A" else numbered), match[2]: sentence}
    return named if len(named) > 1 else numbered
