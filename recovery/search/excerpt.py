"""Which sentences of a passage answer a query."""

from extractors.schema import Evidence
from recovery.search.terms import Wanted, terms
from recovery.search.wording import with_parts
from recovery.store.passages import Passage, Span, sentence_spans

MAX_EXCERPT_CHARS = 400
BY_GIST = 1.0  # beside the share of the query's words


def excerpt(passage: Passage, wanted: Wanted) -> Evidence:
    start, end = matching_span(passage.text, wanted)
    line = passage.line + (passage.text.count("\n", 0, start) if passage.multiline else 0)
    return Evidence(line=line, quote=passage.text[start:end], offset=passage.offset + start, file=passage.file or None)


def matching_span(text: str, wanted: Wanted) -> Span:
    """The run of sentences that holds most of the query. It starts at a match and runs on, since reasons follow."""
    spans = list(sentence_spans(text, MAX_EXCERPT_CHARS))
    found = [terms(with_parts(text[start:end])) for start, end in spans]
    near = [wanted.by_gist(text[start:end]) for start, end in spans]

    def last_from(first: int) -> int:
        return max(i for i, (_, end) in enumerate(spans) if end - spans[first][0] <= MAX_EXCERPT_CHARS)

    def fit(first: int) -> tuple[float, float]:
        last = last_from(first)
        share = wanted.share(set().union(*found[first : last + 1]))
        return share + BY_GIST * max(near[first : last + 1]), wanted.share(found[first]) + BY_GIST * near[first]

    best = max(range(len(spans)), key=fit)
    start, end = spans[best][0], spans[last_from(best)][1]
    # Room that is left goes to what led up to the match.
    return min(begin for begin, _ in spans if end - begin <= MAX_EXCERPT_CHARS and begin <= start), end
