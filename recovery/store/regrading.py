"""Gives a record from before there were two grades its excerpts. Its offline items could then be trusted, and had reasons."""

from dataclasses import replace

from extractors.schema import Author, Evidence, Item, Said
from extractors.turns import Turn
from recovery.core.options import DEFAULT_THRESHOLD
from recovery.store.record import Record, split_items
from recovery.workspace.risk import judge

# As version 0.1.0 wrote them.
_MODEL_SCORES = (0.9, 0.4)
_PARTIAL, _REVERSED = " (partial)", "Later reversed: "


def regraded(record: Record) -> Record:
    """Ids, kinds, scores and quotes stay, so reviews and tombstones still find their items."""
    report, offline = record.report, _offline_ids(record)
    if not offline:
        return record
    items = [_as_excerpt(item, record.turns) if item.id in offline else item for item in report.items]
    verdict, reason = judge(items, report.problems + report.doubts, DEFAULT_THRESHOLD)
    return replace(record, report=report.model_copy(update={"items": items, "verdict": verdict, "reason": reason}))


def _offline_ids(record: Record) -> set[str]:
    """Among a model's items are offline ones where it failed, found nothing, or had not yet read."""
    report = record.report
    found = [item for item in report.items if report.extractor == "offline" or not _could_be_a_models(item)]
    if record.model_read_to and not report.extractor.endswith(_PARTIAL):
        found += split_items(record, record.model_read_to)[1]
    return {item.id for item in found}


def _could_be_a_models(item: Item) -> bool:
    return item.trusted and item.score in _MODEL_SCORES and not item.why_is_guess and not item.context


def _as_excerpt(item: Item, turns: list[Turn]) -> Item:
    # The second quote of a reversal takes the first back, which would mislead without it.
    quotes = item.evidence[: 2 if item.statement.startswith(_REVERSED) else 1]
    said = [Said(speaker=_speaker(each, turns) or item.by, text=each.quote, line=each.line) for each in quotes]
    claims = {"why": "", "why_is_guess": False, "context": "", "rejected": [], "tradeoff": "", "trusted": False}
    return item.model_copy(update=claims | {"statement": said[0].text, "by": said[0].speaker, "said": said})


def _speaker(quote: Evidence, turns: list[Turn]) -> Author | None:
    before = [turn for turn in turns if turn.file == (quote.file or "") and turn.line <= quote.line]
    there = [turn for turn in before if turn.line_at(len(turn.text)) >= quote.line]
    if not (turn := next((turn for turn in there if quote.quote in turn.text), there[-1] if there else None)):
        return None
    return "user" if turn.role == "user" and not turn.file else "agent"
