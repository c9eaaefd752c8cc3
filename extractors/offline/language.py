"""The ranker learned from sessions that were mostly in English. In another language, finding nothing proves little."""

import re

from extractors.letters import CJK
from extractors.terms import STOP_WORDS
from extractors.turns import Turn

SAMPLE_CHARS = 20_000
MIN_WORDS = 8
# English prose is about two fifths stop words, and terse notes still a fifth.
MIN_ENGLISH_SHARE = 0.14
_ALSO_FOREIGN = {
    "a",
    "i",
    "in",
    "on",
    "an",
    "no",
    "me",
    "so",
    "as",
    "do",
    "was",
    "is",
    "to",
    "ok",
    "we",
    "am",
    "he",
    "re",
}

_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|(?<![^\s`])\S*[/_=<>{}]\S*", re.DOTALL)
_WORD = re.compile(rf"[{CJK}]{{1,2}}|[^\W\d_{CJK}]+")


def doubts(turns: list[Turn]) -> list[str]:
    if any(_is_foreign([turn.text for turn in turns if turn.role == role]) for role in ("user", "agent")):
        return ["the conversation is not in English, which the offline reading handles poorly: try --model"]
    return []


def _is_foreign(texts: list[str]) -> bool:
    sample = "\n".join(text[:1000] for text in texts[:500])[:SAMPLE_CHARS]
    words = _WORD.findall(_NOT_PROSE.sub(" ", sample).lower())
    if len(words) < MIN_WORDS:
        return False
    accented = sum(not word.isascii() for word in words) / len(words)
    telling = sum(word in STOP_WORDS and word not in _ALSO_FOREIGN for word in words) / len(words)
    # A few terse English words may hold no stop word either, so plain ASCII needs a longer sample.
    return (
        telling < MIN_ENGLISH_SHARE * (1 if accented > 0.03 else 0.3 * (len(words) >= 3 * MIN_WORDS)) or accented > 0.3
    )
