"""Ranked rows become results: an item goes before the words that it came from, and nothing is said twice."""

import json
import math
from collections import defaultdict
from collections.abc import Callable

from extractors.schema import Evidence
from recovery.search.candidates import Candidate
from recovery.search.excerpt import excerpt
from recovery.search.index.rows import Row
from recovery.search.results import SearchResult
from recovery.search.terms import Wanted, terms
from recovery.store.passages import Passage

MAX_QUOTES = 3
# The share of the shorter text's terms that two results of a session have in common, if they make one point.
SAME_POINT = 0.75
_MIN_TERMS = 6
_NEARBY_CHARS = 400


def answers(
    ranked: list[Candidate],
    wanted: Wanted,
    limit: int,
    successor: Callable[[SearchResult], str | None] = lambda _: None,
) -> list[SearchResult]:
    """One result a point. A passage that repeats or continues a better result becomes a further quote of it.

    It joins only a result with the same `successor`, so that what stands never quotes what was retired.
    """
    chosen: dict[str, list[SearchResult]] = defaultdict(list)
    order: list[SearchResult] = []
    items: dict[str, list[SearchResult]] = {}
    for candidate in ranked:
        row = candidate.row
        own = chosen[row.session]
        if any(result.id == row.id or result.kind == "doc" for result in own):  # a doc answers once
            continue
        result = result_of(row, candidate.score, wanted)
        if row.kind == "passage":
            (words,) = result.evidence
            same = (earlier for earlier in own if _same_point(earlier, words))
            if any(_add_quote(earlier, result) for earlier in same if successor(earlier) == successor(result)):
                continue
            if row.session not in items:
                rows = (each.row for each in ranked if each.row.session == row.session and each.row.kind != "passage")
                items[row.session] = [result_of(each, 0, wanted) for each in rows]
            taken = {earlier.id for earlier in own}
            for item in items[row.session]:
                quotes_it = item.id not in taken and any(_gap(quote, words) <= 0 for quote in item.evidence)
                if quotes_it and successor(item) == successor(result):
                    _add_quote(item, result)
                    item.score, result = result.score, item
                    break
        if len(order) == limit:
            break
        own.append(result)
        order.append(result)
    return order


def result_of(row: Row, score: float, wanted: Wanted) -> SearchResult:
    entry = json.loads(row.entry)
    if row.kind == "passage":
        passage = Passage(**entry)
        evidence = excerpt(passage, wanted)
        by = "user" if passage.role == "user" else "agent"
        entry = {"id": row.id, "kind": row.kind, "by": by, "statement": evidence.quote, "evidence": [evidence]}
    elif row.kind == "doc":
        types = {name: entry.pop(name) for name in ("article_type", "context_type")}
        words = excerpt(Passage(**entry), wanted)
        entry = {"id": row.session, "kind": "doc", "by": "user", "statement": words.quote, "evidence": [words], **types}
    source = {"session": row.session, "transcript": row.transcript}  # a log entry names its own
    ranked = {"date": row.date, "score": round(score, 4)}
    return SearchResult.model_validate(source | entry | ranked)


def _same_point(result: SearchResult, words: Evidence) -> bool:
    ours, theirs = terms(" ".join([result.statement, result.why, *result.also])), terms(words.quote)
    shared = len(ours & theirs) / max(min(len(ours), len(theirs)), _MIN_TERMS)
    return shared >= SAME_POINT or any(_gap(quote, words) <= _NEARBY_CHARS for quote in result.evidence)


def _add_quote(result: SearchResult, passage: SearchResult) -> bool:
    """Whether the result now holds a passage's words. They follow its first quote, and those added before."""
    (words,) = passage.evidence
    is_excerpt = not result.trusted and result.kind != "passage"
    held = [said.text for said in result.exchange] if is_excerpt else [quote.quote for quote in result.evidence]
    if any(words.quote in text for text in held):
        return True
    place = 1 + len(result.also)
    rest = [quote for quote in result.evidence[place:] if quote.quote not in words.quote]
    # An excerpt is its quotes, so none of them gives way.
    if place + (len(rest) if is_excerpt else 0) >= MAX_QUOTES:
        return False
    if is_excerpt:  # it shows no words without their speaker
        kept = [said for said in result.exchange if said.text not in words.quote]
        result.said = sorted([*kept, *passage.exchange], key=lambda said: said.line)
    result.evidence[place:] = [words, *rest]
    result.also.append(words.quote)
    return True


def _gap(a: Evidence, b: Evidence) -> float:
    """The characters between two quotes of one turn: under 0 if they overlap."""
    if (a.file, a.line) != (b.file, b.line):
        return math.inf
    return max(a.offset, b.offset) - min(a.offset + len(a.quote), b.offset + len(b.quote))
