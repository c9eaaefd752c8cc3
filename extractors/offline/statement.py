"""Turn a sentence from the middle of a conversation into one that reads on its own."""

import re

from extractors.offline.conversation import Conversation
from extractors.offline.sentences import Sentence, plain
from extractors.terms import terms

MAX_CHARS = 340
SELF_SUFFICIENT_TERMS = 5

_PREAMBLE = re.compile(
    r"(?i)^(?:(?:you['’]?re (?:absolutely )?right|good (?:catch|point|call|question)|fair(?: point| enough)?|yes|yeah|yep"
    r"|no|ok(?:ay)?|right|exactly|agreed|hm+|ah+|oh|wait|actually|sorry|done|also|well|however|in short|honestly|note"
    r"|short answer|bottom line|net|tl;dr|one (?:note|caveat|thing to (?:note|flag)))\s*[,:.!—–-]+\s*"
    r"|(?:so|but|and|also|ok|yeah|note that),? |\[[ x]\] |\d+[.)] |[^\w`\"'(\[.$/<@~-]+\s*)+"
)
_POINTS_BACK = re.compile(
    r"(?i)(?:this|that|these|those|both|neither|either)(?:['’]s|,| (?:is|are|was|were|would|will|can|could|should|has|have"
    r"|also|way|one|just|only|\w+s)\b)|(?:it|they)\b|(?:instead|otherwise|then|which)\b"
)


def compose(conversation: Conversation, sentence: Sentence, text: str) -> str:
    """`text` is the sentence, or what is left of it once its reason is taken out."""
    if sentence.turn.asked:
        return clip(f"{clip(plain(sentence.turn.asked), 200)} Answer: {text}")
    text = tidy(text, sentence)
    previous = conversation.beside(sentence, -1)
    if previous and _POINTS_BACK.match(text):
        return clip(f"{clip(tidy(previous.text, previous), 200).rstrip('.:')}. {text}")
    if len(terms(text)) < SELF_SUFFICIENT_TERMS and (context := sentence.lead or sentence.heading):
        return clip(f"{clip(context, 140).rstrip(':')}: {text}")
    return clip(text)


def tidy(text: str, sentence: Sentence) -> str:
    if sentence.shape == "row":
        text = ": ".join(filter(None, (cell.strip() for cell in re.split(r"[|│]", text))))
    text = (_PREAMBLE.sub("", text) or text).rstrip(",;:—– ")
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text


def clip(text: str, length: int = MAX_CHARS) -> str:
    return text if len(text) <= length else text[: max(text.rfind(" ", 0, length), length - 30)].rstrip(",;:") + "…"
