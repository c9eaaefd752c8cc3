"""Turn a sentence from the middle of a conversation into one that reads on its own."""

import re

from extractors.offline.conversation import Conversation
from extractors.offline.cues import POINTS_BACK
from extractors.offline.sentences import Sentence, plain
from extractors.terms import terms

MAX_CHARS = 340
SELF_SUFFICIENT_TERMS = 5
CONTEXT_REACH = 300  # sentences

_PREAMBLE = re.compile(
    r"(?i)^(?:(?:you['’]?re (?:absolutely )?right|good (?:catch|point|call|question)|fair(?: point| enough)?|yes|yeah|yep"
    r"|no|ok(?:ay)?|right|exactly|agreed|hm+|ah+|oh|wait|actually|sorry|done|also|well|however|in short|honestly|note"
    r"|goal|short answer|bottom line|net|tl;dr|one (?:note|caveat|thing to (?:note|flag)))\s*[,:.!—–-]+\s*"
    r"|(?:so|but|and|also|ok|yeah|note that),? |\[[ x]\] |\d+[.)] |[^\w`\"'(\[.$/<@~-]+\s*)+"
)
_LABEL = re.compile(
    r"(?i)^(?:`?[0-9a-f]{7,10}`?|#?\d+|(?:option|approach|step|finding|fix|issue|problem) #?\w)\s*[:—–]\s*"
)
_OFFER = re.compile(
    r"(?i)^(?:(?:do you )?want me to|would you like me to|shall i|should i|(?:option|approach) \w\b\W*|(?-i:[A-E])[.):] )\s*"
)


def compose(conversation: Conversation, sentence: Sentence, text: str) -> str:
    """`text` is the sentence, or what is left of it once its reason is taken out."""
    if sentence.turn.asked:
        return clip(f"{clip(plain(sentence.turn.asked), 200)} Answer: {text}")
    if choice := conversation.choices.get(sentence):
        return clip(f"The user agreed: {option(conversation, choice.taken)}")
    text = tidy(_LABEL.sub("", text) or text, sentence)
    following = conversation.beside(sentence, 1)
    if following and (sentence.shape == "heading" or sentence.text.endswith(":")):
        return clip(f"{text.rstrip('.')}: {tidy(following.text, following)}")
    previous = conversation.beside(sentence, -1)
    if previous and POINTS_BACK.match(text):
        return clip(f"{clip(tidy(previous.text, previous), 200).rstrip('.:')}. {text}")
    if len(terms(text)) < SELF_SUFFICIENT_TERMS and (title := sentence.lead or sentence.heading):
        return clip(f"{clip(title, 140).rstrip(':')}: {text}")
    return clip(text)


def option(conversation: Conversation, sentence: Sentence) -> str:
    """An offered option or proposal, without its label."""
    text = _OFFER.sub("", tidy(sentence.text, sentence)).rstrip("?")
    if len(terms(text)) < SELF_SUFFICIENT_TERMS:
        other = conversation.beside(sentence, -1 if sentence.text.endswith("?") else 1)
        parts = sorted(filter(None, [sentence, other]), key=lambda one: one.number)
        text = ". ".join(filter(None, ((text if one is sentence else one.text).rstrip(".") for one in parts)))
    return text


def context(conversation: Conversation, sentence: Sentence) -> str:
    """The words that a sentence answers: the question put to the user, or the user's request."""
    earlier = reversed(conversation.sentences[max(sentence.number - CONTEXT_REACH, 0) : sentence.number])
    others = [one for one in earlier if one.turn is not sentence.turn and len(one.terms) >= 4]
    if sentence.turn.role == "user":
        said = [one for one in others if one.turn.role == "agent"]
        speaker = "the agent"
    else:
        said = [one for one in others if one.turn.role == "user"]
        speaker = "the user"
    said = [one for one in said if one.turn is said[0].turn]
    if not said:
        return ""
    about = conversation.around(sentence)[0]
    nearest = max(said, key=lambda one: conversation.likeness(one.terms, about))
    if sentence.turn.role == "user" and not nearest.terms & about:
        return ""  # the user has moved on to something else
    words = clip(plain(f"{nearest.turn.asked} {nearest.text}"), 200)
    return f'{speaker} had said "{words}"'


def tidy(text: str, sentence: Sentence) -> str:
    if sentence.shape == "row":
        text = ": ".join(filter(None, (cell.strip() for cell in re.split(r"[|│]", text))))
    text = (_PREAMBLE.sub("", text) or text).rstrip(",;:—– ")
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text


def clip(text: str, length: int = MAX_CHARS) -> str:
    return text if len(text) <= length else text[: max(text.rfind(" ", 0, length), length - 30)].rstrip(",;:") + "…"
