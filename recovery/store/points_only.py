"""A record and a log without the conversation: only the points stay, each with the quotes that it rests on."""

from collections.abc import Set

from extractors.schema import Item, Reading
from recovery.store import log, reviews
from recovery.store.record import Record, model_reach
from recovery.store.report import State


def vouched_for(entries: list[log.Entry]) -> set[str]:
    """The ids of the items whose last review is no dismissal."""
    last = {item.get("id"): item.get("review") for entry in reviews.in_effect(entries) if (item := _reviewed(entry))}
    return {str(key) for key, review in last.items() if review != "dismissed"}


def record_of_points(record: Record, vouched: Set[str]) -> Record | None:
    """None if it has no point. An excerpt that the user `vouched` for is one."""
    report = record.report
    items = [_bare(item) for item in report.items if item.trusted or item.id in vouched]
    reading = report.reading and Reading(title=report.reading.title, settled=report.reading.settled)
    if not items and not (reading and reading.settled):
        return None
    session = report.session.model_copy(update={"title": reading.title if reading else "", "ending_detail": ""})
    update = {"items": items, "reading": reading, "state": State(), "session": session, "notes": []}
    return Record(report.model_copy(update=update), [], model_reach(record))


def entries_of_points(entries: list[log.Entry], records: list[Record]) -> list[log.Entry]:
    """Without the reviews of excerpts that were dismissed, and without the replies that an excerpt was shown with."""
    wanted = vouched_for(entries) | {item.id for record in records for item in record.report.points}
    kept = []
    for entry in entries:
        if not (item := _reviewed(entry)):
            kept.append(entry)
        elif item.get("id") in wanted:
            bare = {name: value for name, value in item.items() if name not in ("said", "context")}
            kept.append(entry._replace(fields=entry.fields | {"item": bare}))
    return kept


def _bare(item: Item) -> Item:
    return item.model_copy(update={"said": [], "context": ""})


def _reviewed(entry: log.Entry) -> dict[str, object]:
    item = entry.fields.get("item") if entry.type == reviews.ENTRY_TYPE else None
    return item if isinstance(item, dict) else {}
