"""Ranked rows become results: an item goes before the words that it came from, and nothing is said twice."""

import json
from collections.abc import Iterable

from extractors.schema import Evidence
from recovery.retrieval.excerpt import excerpt
from recovery.retrieval.ranking import Candidate
from recovery.retrieval.results import SearchResult
from recovery.retrieval.terms import Wanted, terms
from recovery.store.passages import Passage
from recovery.store.rows import Row

REPEATED = 0.75  # the share of a passage's terms that an earlier result of its session must hold
_NEARBY_CHARS = 2


def answers(ranked: list[Candidate], wanted: Wanted, limit: int) -> list[SearchResult]:
    chosen: dict[str, SearchResult] = {}
    said: list[tuple[str, set[str]]] = []
    items: dict[str, list[SearchResult]] = {}
    for candidate in ranked:
        row = candidate.row
        result = result_of(row, candidate.score, wanted)
        if row.kind == "passage":
            if row.session not in items:
                own = (each.row for each in ranked if each.row.session == row.session and each.row.kind != "passage")
                items[row.session] = [result_of(each, 0, wanted) for each in own]
            quoted = terms(result.statement)
            if any(session == row.session and len(quoted & held) >= REPEATED * len(quoted) for session, held in said):
                continue
            result = _item_for(result, [chosen.get(item.id, item) for item in items[row.session]])
        elif result.id in chosen:
            continue
        chosen[result.id] = result
        said.append((row.session, terms(" ".join(evidence.quote for evidence in result.evidence))))
        if len(chosen) >= limit:
            break
    return list(chosen.values())


def result_of(row: Row, score: float, wanted: Wanted) -> SearchResult:
    entry = json.loads(row.entry)
    if row.kind == "passage":
        passage = Passage(**entry)
        evidence = excerpt(passage, wanted)
        by = "user" if passage.role == "user" else "agent"
        entry = {"id": row.id, "kind": row.kind, "by": by, "statement": evidence.quote, "evidence": [evidence]}
    source = {"session": row.session, "transcript": row.transcript, "date": row.date, "score": round(score, 4)}
    return SearchResult.model_validate(entry | source)


def _item_for(passage: SearchResult, items: Iterable[SearchResult]) -> SearchResult:
    """The item that quotes these words, with them as its second quote if they say more; or else the passage."""
    (words,) = passage.evidence
    for item in items:
        if not item.matched and any(_touch(quote, words) for quote in item.evidence):
            known = any(words.quote in quote.quote for quote in item.evidence)
            rest = [quote for quote in item.evidence[1:] if known or quote.quote not in words.quote]
            evidence = [item.evidence[0], *([] if known else [words]), *rest]
            update = {"evidence": evidence, "matched": "" if known else words.quote}
            return item.model_copy(update=update | {"score": max(item.score, passage.score)})
    return passage


def _touch(a: Evidence, b: Evidence) -> bool:
    gap = max(a.offset, b.offset) - min(a.offset + len(a.quote), b.offset + len(b.quote))
    return (a.file, a.line) == (b.file, b.line) and gap <= _NEARBY_CHARS
