"""From a stored record to rows that are ready for the index. Indexing workers import this, but not LanceDB."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from recovery.core.files import stamp
from recovery.core.home import records_folder
from recovery.core.ids import session_id
from recovery.search.embedding_models import models, models_stamp
from recovery.search.index import log_rows, repository_rows
from recovery.search.index.rows import Row, rows_of
from recovery.search.index.vectors import add_vectors, models_for
from recovery.store import records
from recovery.store.passages import passages


@dataclass(slots=True)
class SessionRows:
    session: str
    stamp: str  # of the record's file, before it was read
    rows: list[Row] = field(default_factory=list)
    parent: str = ""  # the session that this one was forked from
    inherited: set[str] = field(default_factory=set)  # the ids of the passages that were copied from it
    lacking: dict[str, list[str]] = field(default_factory=dict)  # notes on each model that could not be had
    models: str = field(default_factory=models_stamp)


def prepare(session: str, previous: Iterable[Row] = (), *, in_worker: bool = False) -> SessionRows:
    """Embeds only text that is not among the `previous` rows.

    The multilingual model is too large to load in every worker. One leaves such a session to its parent, unstamped.
    """
    if session.startswith(log_rows.PREFIX):
        version, rows = log_rows.stamps().get(session, ""), log_rows.rows_of_log(session)
        return SessionRows(session, version, rows, lacking=add_vectors(rows, previous))
    if session.startswith(repository_rows.PREFIX):
        version = repository_rows.stamps().get(session, "")
        rows = repository_rows.rows_of_repository(session.removeprefix(repository_rows.PREFIX))
        return SessionRows(session, version, rows, lacking=add_vectors(rows, previous))
    ready = SessionRows(session, stamp(records_folder() / f"{session}.jsonl"))
    if record := records.load(session):
        from recovery.memory.corrections import (
            corrected,  # this loads the workspace check, which most searches do without
        )

        ready.rows = rows_of(corrected(record))
        if in_worker and set(models_for(ready.rows)) - {models().main}:
            return SessionRows(session, "")
        ready.lacking = add_vectors(ready.rows, previous)
        info = record.report.session
        if info.parent_id and (copied := [turn for turn in record.turns if turn.inherited]):
            ready.parent = session_id(info.agent, info.parent_id)
            ready.inherited = {passage.id for passage in passages(session, copied)}
    return ready
