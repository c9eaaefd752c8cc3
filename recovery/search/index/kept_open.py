"""The table and the model, loaded side by side and kept open from one search to the next."""

import os
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass
from functools import cache

from recovery.core.home import records_folder
from recovery.core.locks import locked
from recovery.memory import sync
from recovery.search.embedding import load_embedder
from recovery.search.embedding_models import models_stamp
from recovery.search.index import log_rows, readers, repository_rows
from recovery.search.index.lance_import import import_lancedb
from recovery.search.index.table import Table
from recovery.search.index.updating import current_index

_LOCK_SECONDS = 600


@dataclass(slots=True)
class _Kept:
    table: Table
    notes: list[str]
    version: str


_kept: _Kept | None = None


def open_table() -> tuple[Table, list[str]]:
    """As `current_index`, but the table is opened again only after something was written."""
    global _kept
    version = sync.version() + models_stamp()
    if _kept and _kept.version == version:
        with locked("index", timeout=_LOCK_SECONDS):
            if _kept.table.is_latest():
                # Only this copy counts as a reader, so that an idle process does not hold up compaction.
                readers.announce(lent := copy(_kept.table))
                return lent, _kept.notes
    _load_libraries()
    table, notes = current_index()
    _kept = _Kept(copy(table), notes, version)
    return table, notes


def is_empty() -> bool:
    """Whether no record is stored, and nothing is logged or stated. It reads no further than the first record."""
    with os.scandir(records_folder()) as entries:
        recorded = any(entry.name.endswith(".jsonl") for entry in entries)
    return not (recorded or log_rows.stamps() or repository_rows.stamps())


@cache
def _load_libraries() -> None:
    with ThreadPoolExecutor(1) as beside:
        beside.submit(load_embedder)
        import_lancedb()
