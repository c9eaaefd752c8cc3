"""Which words of a query count, and how much of a query a text holds."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from math import log

from extractors.letters import UNSPACED, WITH_VOWEL_SIGNS, plain
from recovery.search.wording import with_parts

# Words that only make a question, or a sentence, of those that matter.
_FILLER = re.compile(
    r"(?<![\w./-])(?:what|why|how|when|where|which|who|did|does|do|can|could|should|would|we|our|i|my|you|were|have|has"
    r"|about|just|still|any|ever|us|me|an?|the|is|are|was|be|it|its|of|to|in|on|for|with|as|at|by|from|and|or|that"
    r"|this|there)(?:n?['’][a-z]+)?(?![\w/-]|\.\w)|为什么|為什麼|什么|什麼|怎么|怎麼",
    re.IGNORECASE,
)
# In "what did we try", the verb names the sort of answer that is wanted, not its subject.
_ASKING = re.compile(
    r"\b(?:we|i|you) (?:(?:already|ever) )?(?:try|tried|decided?|learn(?:ed)?|cho?ose|discuss(?:ed)?)\b", re.I
)
# People ask in full words about what was written in programmers' short ones, and the other way round.
_SHORT_FOR = {
    "auth": "authentication",
    "db": "database",
    "deps": "dependencies",
    "dir": "directory",
    "docs": "documentation",
    "env": "environment",
    "repo": "repository",
    "config": "configuration",
    "args": "arguments",
    "param": "parameter",
}
_COUNTERPART = _SHORT_FOR | {full: short for short, full in _SHORT_FOR.items()}
_CJK_PAIR = re.compile(rf"(?=([{UNSPACED}]{{2}}))")
_WORD = re.compile(rf"[{WITH_VOWEL_SIGNS}]{{2,}}|[^\W_{UNSPACED}{WITH_VOWEL_SIGNS}]{{2,}}")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|ies|es|(?<!s)s|e|y)$")
_STEM_CHARS = 6
_UNSEEN_PAIR = 0.2


def keywords(query: str) -> str:
    kept = _FILLER.sub(" ", _ASKING.sub(" ", query))
    kept = with_parts(kept if re.search(r"\w", kept) else query)
    return " ".join([kept, *(_COUNTERPART[word] for word in words(kept) if word in _COUNTERPART)])


def words(text: str) -> list[str]:
    return _WORD.findall(plain(text).casefold())


def stems(text: str) -> list[str]:
    return list(map(stem, words(text)))


def terms(text: str, its_stems: list[str] | None = None) -> set[str]:
    """Rough stems, and pairs of CJK characters."""
    held = set(stems(text) if its_stems is None else its_stems)
    return held if text.isascii() else held.union(_CJK_PAIR.findall(plain(text)))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return _ENDING.sub("", _SHORT_FOR.get(word, word))[:_STEM_CHARS]


class Wanted:
    """A query's terms, each weighted by how few of the candidates hold it. `by_gist` says how near a text is."""

    def __init__(self, query: str, candidates: list[set[str]], by_gist: Callable[[str], float] | None = None) -> None:
        self.by_gist = by_gist or (lambda _: 0.0)
        asked = terms(keywords(query))
        holders = Counter(term for candidate in candidates for term in candidate & asked)
        self._weights = {term: log(2 + len(candidates) / (2 + holders[term])) for term in asked}
        # Half of the pairs in CJK text straddle two words: no text is expected to hold those.
        pairs = [term for term in asked if _CJK_PAIR.match(term)]
        self._weights |= {pair: self._weights[pair] * _UNSEEN_PAIR for pair in pairs if not holders[pair]}
        self._total = sum(self._weights.values()) or 1.0

    def share(self, held: Iterable[str]) -> float:
        """From 0 to 1: how much of the query these terms cover."""
        return sum(self._weights[term] for term in sorted(self._weights.keys() & held)) / self._total
