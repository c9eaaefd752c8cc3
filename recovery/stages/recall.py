"""Join a freshly read session with what the store holds of it."""

from contextlib import suppress
from dataclasses import replace

from recovery.core.errors import StoreError
from recovery.stages.read import Opened
from recovery.store import records, tombstones


def recall(opened: Opened) -> Opened:
    """The session without what was forgotten, and with any earlier reading by a model. It writes nothing."""
    record = opened.record
    stored = None
    with suppress(StoreError):  # recording meets the same trouble, and reports it
        stored = records.load(record.id)
    try:
        record = tombstones.in_force().erased(record, stored)  # before a model can be sent it
    except StoreError:
        return opened
    if stored:
        record = replace(record, report=record.report.model_copy(update={"project": stored.report.project}))
    return replace(opened, record=records.merge(stored, record))
