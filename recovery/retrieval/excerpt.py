"""Which words of a query count, and which sentences of a passage hold them."""

import re

from recovery.store.passages import Span, sentence_spans

MAX_EXCERPT_CHARS = 360

# The index drops articles and prepositions. These only make a question of the words that matter.
_ASKING = re.compile(
    r"(?<![\w./-])(?:what|why|how|when|where|which|who|did|does|do|can|could|should|would|we|our|i|my|you|were|have|has"
    r"|about|just|still|any)(?:n?['’][a-z]+)?(?![\w./-])",
    re.IGNORECASE,
)
_CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TERM = re.compile(rf"(?=([{_CJK}]{{2}}))|([^\W_{_CJK}]{{2,}})")
_STEM_CHARS = 5


def keywords(query: str) -> str:
    kept = _ASKING.sub(" ", query)
    return kept if re.search(r"\w", kept) else query


def matching_span(text: str, query: str) -> Span:
    """The run of sentences that holds most of the query. It starts at a match and runs on, since reasons follow."""
    spans = list(sentence_spans(text, MAX_EXCERPT_CHARS))
    wanted = _terms(keywords(query))
    found = [_terms(text[start:end]) & wanted for start, end in spans]

    def last_from(first: int) -> int:
        return max(i for i, (_, end) in enumerate(spans) if end - spans[first][0] <= MAX_EXCERPT_CHARS)

    def weight(terms: set[str]) -> int:
        return sum(len(term) ** 2 for term in terms)  # short words are mostly common ones

    def fit(first: int) -> tuple[int, int]:
        return weight(set().union(*found[first : last_from(first) + 1])), weight(found[first])

    best = max(range(len(spans)), key=fit)
    return spans[best][0], spans[last_from(best)][1]


def _terms(text: str) -> set[str]:
    return {pair or word[:_STEM_CHARS] for pair, word in _TERM.findall(text.casefold())}
