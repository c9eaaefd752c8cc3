"""Corrects a query's typos to words that the index holds."""

from collections import Counter
from collections.abc import Mapping, Sequence

from recovery.search.embedding import Embedder
from recovery.search.index.table import Table
from recovery.search.terms import keywords, stem, words

_MIN_CHARS = 5
_LONG_WORD = 9  # from here, a word may have two slips
_LONGEST_ENDING = 7
_MOST_WORDS = 3
_ROWS_READ = 20


def corrections(
    query: str, found: set[str], table: Table, among: Mapping[str, Sequence[str]], embedder: Embedder | None
) -> dict[str, str]:
    """For each word that is neither among the `found` terms nor common English, the indexed word nearest to it."""
    doubtful = [
        word
        for word in dict.fromkeys(words(keywords(query)))
        if len(word) >= _MIN_CHARS
        and word.isascii()
        and word.isalpha()
        and stem(word) not in found
        and not (embedder and embedder.knows(word))
    ]
    return {word: meant for word in doubtful[:_MOST_WORDS] if (meant := _meant(word, table, among))}


def _meant(word: str, table: Table, among: Mapping[str, Sequence[str]]) -> str | None:
    from rapidfuzz.distance import OSA

    slips = 1 if len(word) < _LONG_WORD else 2
    # The index holds stems, so the word is also tried without its ending; and to it a swap is two slips.
    forms = [word[:end] for end in range(max(_MIN_CHARS, len(word) - _LONGEST_ENDING), len(word) + 1)]
    forms += [form[:i] + form[i + 1] + form[i] + form[i + 2 :] for form in forms for i in range(1, len(form) - 1)]
    rows = table.matching(" ".join(dict.fromkeys(forms)), among, _ROWS_READ, slips=1)
    seen = Counter(each for row, _ in rows for each in words(row.text))
    near = {each: distance for each in seen if (distance := OSA.distance(word, each)) <= slips}
    best = min(near, key=lambda each: (near[each], -seen[each], each), default=word)
    return None if stem(best) == stem(word) and best[:-2] in word else best
