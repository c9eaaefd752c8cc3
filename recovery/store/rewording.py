"""Apply one change to every piece of text in a record. A field that is added later is covered without being named."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from extractors.turns import Turn
from recovery.store.record import Record
from recovery.store.report import Report

# Ids, times and our own vocabulary.
OUR_FIELDS = frozenset(
    {"id", "key", "head", "after", "speaker", "time", "date", "started", "ended", "format", "agent", "extractor"}
    | {"role", "via", "event", "action", "outcome", "kind", "by", "speaker", "status", "review"}
    | {"verdict", "ending", "recoverability", "doc"}
)

_TURNS = TypeAdapter(list[Turn])


def reworded(record: Record, change: Callable[[str], str], spared: frozenset[str] = OUR_FIELDS) -> Record:
    report = Report.model_validate(reworded_json(record.report.model_dump(mode="json"), change, spared))
    turns = reworded_json(_TURNS.dump_python(record.turns, exclude_defaults=True), change, spared)
    return replace(record, report=report, turns=_TURNS.validate_python(turns))


def reworded_json(value: Any, change: Callable[[str], str], spared: frozenset[str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        spared = spared | {"before"} if "action" in value else spared  # an edit's digest; an item's `before` is text
        return {name: each if name in spared else reworded_json(each, change, spared) for name, each in value.items()}
    if isinstance(value, list):
        return [reworded_json(each, change, spared) for each in value]
    return value
