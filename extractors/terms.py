"""Text as a bag of comparable terms: stems, the parts of identifiers, and pairs of CJK characters."""

import re
from functools import lru_cache

from extractors.letters import UNSPACED, WITH_VOWEL_SIGNS, plain

_STOP_WORDS = """
a about actually after again all already also am an and any are as at be because been before being both but by can
could did didn do does doesn doing don each either else even for from get gets got had has have having he here how i
if in instead into is isn it its just let like ll may me might more most much my no nor not now of off ok on one only
or other our out over own rather re really same should since so some still such than that the their them then there
these they this those though through to too under until up us ve very via was we well were what when where whether
which while who why will with without won would yes yet you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
STEM_LENGTH = 6

# These two are slow to compile, and most text does without them.
_TOKEN = rf"[{UNSPACED}]+|[{WITH_VOWEL_SIGNS}]+|[^\W_{UNSPACED}{WITH_VOWEL_SIGNS}]+"
_CJK_RUN = rf"[{UNSPACED}]"
_ASCII_TOKEN = re.compile(r"[A-Za-z0-9]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ied|ies|ed|es|ly|e|y|(?<!s)s)$")


def terms(text: str) -> set[str]:
    tokens = _ASCII_TOKEN.findall(text) if text.isascii() else re.findall(_TOKEN, plain(text))
    return set().union(*map(_token_terms, tokens))


@lru_cache(maxsize=1 << 16)
def _token_terms(token: str) -> tuple[str, ...]:
    if not token.isascii() and re.match(_CJK_RUN, token):
        return tuple(token[i : i + 2] for i in range(len(token) - 1))
    words = (word.lower() for word in _HUMP.split(token))
    return tuple(_stem(word) for word in words if len(word) > 1 and word not in STOP_WORDS)


def _stem(word: str) -> str:
    stem = _ENDING.sub("", word)[:STEM_LENGTH]
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] and stem[-1].isalpha() else stem
