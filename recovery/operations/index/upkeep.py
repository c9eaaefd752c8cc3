"""Leave the search index complete, sound and compact, building it anew if need be."""

import shutil
from collections.abc import Iterator

from recovery.core.errors import StoreError
from recovery.core.locks import BusyError
from recovery.operations.index.pool import Failure, Pool
from recovery.search.embedding import NOT_FETCHED, fetch_multilingual
from recovery.search.embedding_models import models
from recovery.search.index.location import INDEX_NAME, other_indexes
from recovery.search.index.session_rows import SessionRows
from recovery.search.index.updating import Index
from recovery.views.results.index import Progress, Summary


def bring_level(pool: Pool, summary: Summary, progress: Progress, *, rebuild: bool) -> list[str]:
    """Returns notes on what the index still lacks."""
    for folder in other_indexes():
        shutil.rmtree(folder, ignore_errors=True)
    if not rebuild:
        try:
            return _complete(Index(), pool, progress)
        except BusyError:
            raise
        except StoreError:
            pass  # if the disk is at fault and not the index, building fails too, and says so
    aside = Index(f"new-{INDEX_NAME}")
    try:
        _complete(aside, pool, progress)
        Index().replace_with(aside)
    finally:
        shutil.rmtree(aside.folder, ignore_errors=True)
    summary.rebuilt = True
    if not rebuild:
        summary.notes.append("The search index was damaged, and has been rebuilt from the records.")
    return _updated(Index())


def _complete(index: Index, pool: Pool, progress: Progress) -> list[str]:
    index.add(_prepared(index.absent(), pool, progress))
    pool.close()  # compacting needs the memory
    notes = _updated(index)
    index.compact()
    index.verify()
    return notes


def _updated(index: Index) -> list[str]:
    """The one place that downloads the multilingual model, so that no search, hook or tool call waits for it."""
    notes = index.update()[1]
    if NOT_FETCHED not in notes or not (model := models().multilingual):
        return notes
    if failure := fetch_multilingual(model):
        return [note for note in notes if note != NOT_FETCHED] + failure
    return index.update()[1]


def _prepared(sessions: list[str], pool: Pool, progress: Progress) -> Iterator[SessionRows]:
    for done, (_, answer) in enumerate(pool.run("make_rows", sessions), 1):
        progress("Indexing records", done, len(sessions))
        if not isinstance(answer, Failure):  # `update` tries again, and says what is wrong
            yield answer
