"""Search over the items and conversations of every stored session."""

import json
from typing import get_args

from extractors.schema import Evidence, Kind
from recovery.errors import UsageError
from recovery.retrieval.excerpt import keywords, matching_span
from recovery.retrieval.ranking import rank
from recovery.retrieval.results import SearchResult, SearchResults
from recovery.store.embedding import can_embed, load_embedder
from recovery.store.index import current_index
from recovery.store.passages import Passage
from recovery.store.records import session_ids
from recovery.store.rows import Row

ITEM_KINDS: tuple[str, ...] = get_args(Kind)
KINDS = (*ITEM_KINDS, "passage")
_CANDIDATES = 50  # from each look-up, beyond the limit
_MAX_LIMIT = 10_000


def search(query: str, *, project: str | None = None, kind: str | None = None, limit: int = 10) -> SearchResults:
    """The best answers to a query, which is plain text. `project` is a `Project.key`; None searches them all."""
    query = query.encode(errors="replace").decode().strip()
    if not query:
        raise UsageError('The query is empty. Ask something, as in `recover search "why no retries"`.')
    if kind is not None and kind not in KINDS:
        raise UsageError(f"There is no kind {kind!r}. Use one of {', '.join(KINDS)}.")
    if not 1 <= limit <= _MAX_LIMIT:
        raise UsageError(f"The limit is {limit}. Give one from 1 to {_MAX_LIMIT}.")
    if not session_ids():
        return SearchResults(notes=["No session is stored yet. Run `recover TRANSCRIPT` first."])

    table, index_notes = current_index()
    embedder, model_notes = load_embedder()
    vector = embedder.embed(query) if embedder and can_embed(query) else None
    matches: list[tuple[Row, float]] = []
    near: list[Row] = []
    # Items are looked up apart from passages, which outnumber them and would crowd them out.
    for kinds in [[kind]] if kind else [list(ITEM_KINDS), ["passage"]]:
        among = {"kind": kinds} | ({} if project is None else {"project": [project]})
        matches += table.matching(keywords(query), among, limit + _CANDIDATES)
        if vector is not None:
            near += table.nearest(vector, among, limit + _CANDIDATES)

    results = [_result(row, score, query) for row, score in rank(matches, near, vector)]
    notes = list(dict.fromkeys(index_notes + model_notes))
    return SearchResults(results=_items_for_their_passages(results, limit), notes=notes)


def _result(row: Row, score: float, query: str) -> SearchResult:
    entry = json.loads(row.entry)
    if row.kind == "passage":
        passage = Passage(**entry)
        evidence = _excerpt(passage, query)
        by = "user" if passage.role == "user" else "agent"
        entry = {"id": row.id, "kind": row.kind, "by": by, "statement": evidence.quote, "evidence": [evidence]}
    source = {"session": row.session, "transcript": row.transcript, "date": row.date, "score": round(score, 4)}
    return SearchResult.model_validate(entry | source)


def _excerpt(passage: Passage, query: str) -> Evidence:
    start, end = matching_span(passage.text, query)
    line = passage.line + (passage.text.count("\n", 0, start) if passage.multiline else 0)
    return Evidence(line=line, quote=passage.text[start:end], offset=passage.offset + start, file=passage.file or None)


def _items_for_their_passages(ranked: list[SearchResult], limit: int) -> list[SearchResult]:
    """An item takes the place of a passage that it quotes, and goes above one that continues its quote."""
    items = [result for result in ranked if result.kind != "passage"]
    chosen: dict[str, SearchResult] = {}
    for result in ranked:
        beside = [item for item in items if _touches(item, result)] if result.kind == "passage" else []
        quoting = [item for item in beside if _quotes(item, result)]
        for each in quoting[:1] or [*beside[:1], result]:
            chosen.setdefault(each.id, each.model_copy(update={"score": result.score}))
        if len(chosen) >= limit:
            break
    return list(chosen.values())[:limit]


def _touches(item: SearchResult, passage: SearchResult) -> bool:
    excerpt = passage.evidence[0]
    return item.session == passage.session and any(_overlap(each, excerpt, margin=2) for each in item.evidence)


def _quotes(item: SearchResult, passage: SearchResult) -> bool:
    """Whether the item quotes most of the passage's excerpt."""
    excerpt = passage.evidence[0]
    return 2 * sum(_overlap(evidence, excerpt) for evidence in item.evidence) >= len(excerpt.quote)


def _overlap(a: Evidence, b: Evidence, margin: int = 0) -> int:
    if (a.file, a.line) != (b.file, b.line):
        return 0
    return max(0, min(a.offset + len(a.quote), b.offset + len(b.quote)) - max(a.offset, b.offset) + margin)
