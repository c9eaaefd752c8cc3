"""Keeps the search index, which is a cache, level with the records."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel

from recovery.corrections import corrected, stamps
from recovery.errors import StoreError
from recovery.store.embedding import load_embedder
from recovery.store.files import locked, write_atomically
from recovery.store.home import cache_folder
from recovery.store.passages import PASSAGES_VERSION
from recovery.store.records import Record, load
from recovery.store.rows import Row, rows_of
from recovery.store.table import Table

# Raise this when the columns, the tokenizer or the embedding model change: a new index is then built.
INDEX_VERSION = 1
_SESSIONS_A_COMMIT = 20


class _Manifest(BaseModel):
    """What the table holds. Written after the table, so a crash between the two only repeats work."""

    stamps: dict[str, str] = {}
    lacking_vectors: set[str] = set()


def index_records(records: Iterable[Record]) -> list[str]:
    """Index the stored version of these saved records. Returns notes for the user."""
    return _update({record.id for record in records})[1]


def current_index() -> tuple[Table, list[str]]:
    """The table, brought up to date with every record, and notes for the user."""
    return _update(None)


def _update(only: set[str] | None) -> tuple[Table, list[str]]:
    folder = cache_folder(f"index-{INDEX_VERSION}.{PASSAGES_VERSION}")
    manifest_path = folder / "manifest.json"
    notes: list[str] = []
    while True:
        # The lock is given up after each commit, so that a long run lets other processes in.
        with locked("index", timeout=600):
            table = Table(folder)
            if table.is_new:
                manifest_path.unlink(missing_ok=True)
            manifest, current = _read_manifest(manifest_path, table), stamps()
            due = _due(manifest, current, only)
            batch, only = due[:_SESSIONS_A_COMMIT], set(due[_SESSIONS_A_COMMIT:])
            if batch:
                notes += _index(table, batch, current, manifest)
                table.tidy()
                write_atomically(manifest_path, manifest.model_dump_json().encode(), sync=False)
        if not only:
            return table, list(dict.fromkeys(notes))


def _read_manifest(path: Path, table: Table) -> _Manifest:
    try:
        return _Manifest.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        return _Manifest(stamps=dict.fromkeys(table.sessions(), "unknown"))


def _due(manifest: _Manifest, current: dict[str, str], only: set[str] | None) -> list[str]:
    """The sessions that are new, changed or gone, and those whose vectors can now be made."""
    considered = current.keys() | manifest.stamps.keys() if only is None else only
    due = {session for session in considered if current.get(session) != manifest.stamps.get(session)}
    if (lacking := manifest.lacking_vectors & considered) and load_embedder()[0]:
        due |= lacking
    return sorted(due)


def _index(table: Table, sessions: list[str], current: dict[str, str], manifest: _Manifest) -> list[str]:
    notes: list[str] = []
    rows: list[Row] = []
    for session in sessions:
        manifest.stamps.pop(session, None)
        manifest.lacking_vectors.discard(session)
        try:
            record = load(session) if session in current else None
        except StoreError as error:
            notes.append(f"Left out of search: {error}")
            continue
        if record:
            own = rows_of(corrected(record))
            if missing := _add_vectors(own, table.rows(session)):
                manifest.lacking_vectors.add(session)
                notes += missing
            manifest.stamps[session] = current[session]
            rows += own
    table.replace(sessions, rows)
    return notes


def _add_vectors(rows: list[Row], previous: list[Row]) -> list[str]:
    """Embed only text that is new to the session. Returns notes if some rows must go without."""
    known = {row.text: row.vector for row in previous}
    for row in rows:
        row.vector = known.get(row.text)
    wanting = [row for row in rows if row.wants_vector and row.vector is None]
    if not wanting:
        return []
    embedder, notes = load_embedder()
    if embedder:
        for row in wanting:
            row.vector = embedder.embed(row.text)
    return notes
