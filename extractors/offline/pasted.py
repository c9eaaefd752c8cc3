"""Tell what a user typed from what they pasted: a review, a plan, a log or another agent's words."""

import re
from functools import lru_cache

from extractors.offline.sentences import Sentence
from extractors.turns import Turn

TYPED_CHARS = 1500  # few type more at once
OPENING_CHARS = 300

# Typesetting that people rarely type into a prompt, and that agents and tools write all the time.
_TYPESET = re.compile(
    r"(?m)^#{1,3} \S|\*\*\w[^*\n]+\*\*|^[^\S\n]*+\|.*\|\s*$|[⏺⎿●│─❯✻•▎]|^[^\S\n]*+</?[a-z][\w-]*>| — |^ {2,}\w.{50}"
)
_HANDS_OVER = re.compile(
    r"(?im)\b(?:feedback|reviews?|comments?|findings?|sa(?:id|ys)|wrote|output|response|reply|report|this|these"
    r"|following)\b[^\n:]{0,40}:\s*(?:$|[\"“])|^[^\S\n]*+(?:\"\"\"|-{3,})"
    r"|\b(?:feedback|review(?:er)?|comments?|findings?|sa(?:id|ys)|wrote)\b[^\n:]{0,40}: "
)
# A reviewer's finding: a long, finished paragraph about named code, in which nobody speaks or is spoken to.
_FINDING = re.compile(
    r"(?m)^(?=.*(?:`|[a-z][A-Z]|\w\(\)))(?!.*(?i:\b(?:i|we|you|my|our|let'?s|please)\b|\?))[A-Z].{160,}\.\s*$"
)


def typed_length(turn: Turn) -> int:
    """How much of a user's message, from its start, is their own."""
    return len(turn.text) if turn.via == "answer" else _typed_length(turn.text)


@lru_cache(maxsize=64)  # each of a message's sentences asks
def _typed_length(message: str) -> int:
    text = message[: TYPED_CHARS + 1]
    starts = [found.end() for found in [_HANDS_OVER.search(text)] if found]
    starts += [text.rfind("\n", 0, found.start()) + 1 for found in [_TYPESET.search(text)] if found]
    starts += [found.start() for found in [_FINDING.search(text)] if found]
    if len(text) > TYPED_CHARS:
        starts.append(max(text.find("\n", 0, OPENING_CHARS), 0))
    return min(starts, default=len(text))


def is_typed(sentence: Sentence) -> bool:
    """Did the user type or pick these words?"""
    turn = sentence.turn
    return turn.role == "user" and not turn.file and sentence.shape != "quoted" and sentence.end <= typed_length(turn)
