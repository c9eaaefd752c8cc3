"""The table and the model, loaded side by side and kept open from one search to the next."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass, field
from functools import cache

from recovery.core.files import stamp
from recovery.core.home import records_folder
from recovery.core.locks import locked
from recovery.search.embedding import load_embedder
from recovery.search.index import log_rows, readers
from recovery.search.index.lance_import import import_lancedb
from recovery.search.index.table import Table
from recovery.search.index.updating import current_index
from recovery.search.successors import successors
from recovery.store import log

# A folder's time can be this coarse, in seconds: a second write within it might not show.
_CLOCK_STEP = 2
_LOCK_SECONDS = 600


@dataclass(slots=True)
class _Kept:
    table: Table
    notes: list[str]
    sources: list[str]
    links: dict[str | None, dict[str, str]] = field(default_factory=dict)


_kept: _Kept | None = None


def open_table() -> tuple[Table, list[str]]:
    """As `current_index`, but while nothing has been written it costs a few stats, however many records there are."""
    global _kept
    sources = _sources()
    if _kept and _kept.sources == sources:
        with locked("index", timeout=_LOCK_SECONDS):
            if _kept.table.is_latest():
                # Only this copy counts as a reader, so that an idle process does not hold up compaction.
                readers.announce(lent := copy(_kept.table))
                return lent, _kept.notes
    settled = time.time() - records_folder().stat().st_mtime > _CLOCK_STEP
    _load_libraries()
    table, notes = current_index()
    _kept = _Kept(copy(table), notes, sources) if settled else None
    return table, notes


def kept_successors(project: str | None) -> dict[str, str]:
    """As `successors`, read once for as long as the table stays open. Call `open_table` first."""
    links = _kept.links if _kept else {}
    if project not in links:
        links[project] = successors(project)
    return links[project]


def is_empty() -> bool:
    """Whether no record is stored and nothing is logged. It reads no further than the first record."""
    with os.scandir(records_folder()) as entries:
        return not any(entry.name.endswith(".jsonl") for entry in entries) and not log_rows.stamps()


def _sources() -> list[str]:
    # A record is replaced by a rename, which changes its folder's stamp.
    return [f"{path} {stamp(path)}" for path in [records_folder(), *log.files()]]


@cache
def _load_libraries() -> None:
    with ThreadPoolExecutor(1) as beside:
        beside.submit(load_embedder)
        import_lancedb()
