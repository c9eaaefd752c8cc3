"""Keeps the search index, which is a cache, level with the records."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pydantic import BaseModel

from recovery.core.errors import StoreError
from recovery.core.files import delete, write_atomically
from recovery.core.home import cache_folder
from recovery.core.ids import digest
from recovery.core.locks import locked
from recovery.search.embedding import load_embedder
from recovery.search.embedding_models import models_stamp
from recovery.search.index import log_rows, readers, repository_rows
from recovery.search.index.location import INDEX_NAME, other_indexes
from recovery.search.index.rows import Row
from recovery.search.index.session_rows import SessionRows, prepare
from recovery.search.index.table import Table
from recovery.store import records, reviews

SESSIONS_A_COMMIT = 40
_ROWS_A_COMMIT = 3000  # they are all in memory, several times over
LEFT_OUT = "Left out of search"
_LOCK_SECONDS = 600


class _Held(BaseModel):
    stamp: str = "unknown"
    rows: int = 0
    models: str = ""  # as `models_stamp` gave it
    lacking: list[str] = []  # the models that could not be had
    parent: str = ""
    parent_stored: bool = False  # then what a fork inherited is indexed with the parent alone


class _Manifest(BaseModel):
    """What the table holds. A session is marked unknown before its rows change, so a crash only repeats work."""

    sessions: dict[str, _Held]

    def lacking(self) -> set[str]:
        return {model for held in self.sessions.values() for model in held.lacking}


def current_index() -> tuple[Table, list[str]]:
    """The table, brought up to date with every record, and notes for the user. Drop it after the search."""
    return Index().update()


def stamps() -> dict[str, str]:
    """For each session, a value that changes when its record or its corrections do; and the same for what else is held."""
    reviewed, stored = reviews.by_session(), records.stamps()
    stored |= {
        session: f"{stored[session]}-{digest(*reviewed[session])}" for session in reviewed.keys() & stored.keys()
    }
    return stored | log_rows.stamps() | repository_rows.stamps()


class Index:
    def __init__(self, name: str = INDEX_NAME) -> None:
        self.folder = cache_folder(name)
        self._lock = "index" if name == INDEX_NAME else name

    def update(self, only: set[str] | None = None) -> tuple[Table, list[str]]:
        notes: list[str] = []
        while True:
            # The lock is given up after each commit, so that a long run lets other processes in.
            with locked(self._lock, timeout=_LOCK_SECONDS):
                table, manifest = self._open()
                current = stamps()
                due = _due(manifest, current, only)
                batch, only = due[:SESSIONS_A_COMMIT], set(due[SESSIONS_A_COMMIT:])
                if batch:
                    notes += self._commit(table, manifest, current, dict.fromkeys(batch))
                    table.tidy()
                if not only:
                    for model in sorted(manifest.lacking()):
                        notes += load_embedder(model, "network", "word_vectors")[1]
                    readers.announce(table)
                    return table, list(dict.fromkeys(notes))

    def add(self, prepared: Iterable[SessionRows]) -> None:
        """Take rows that were made elsewhere. Those of a record that has changed since are made again."""
        for batch in _batches(prepared):
            with locked(self._lock, timeout=_LOCK_SECONDS):
                table, manifest = self._open()
                self._commit(table, manifest, stamps(), batch)
                table.index_text()

    def absent(self) -> list[str]:
        """The stored sessions that have never been indexed."""
        with locked(self._lock, timeout=_LOCK_SECONDS):
            return sorted(stamps().keys() - self._open()[1].sessions.keys())

    def lacking(self) -> set[str]:
        """The models that some rows wait for."""
        manifest = self._read_manifest()
        return manifest.lacking() if manifest else set()

    def verify(self) -> set[str]:
        """Read the whole table, and give its sessions. Raises StoreError unless it holds just the rows that were put in."""
        with locked(self._lock, timeout=_LOCK_SECONDS):
            table, manifest = self._open()
            _check_counts(counted := table.read_through(), manifest)
            return set(counted)

    def scrub(self, sessions: Iterable[str]) -> None:
        """Make these sessions' rows again from the records, and leave no trace of their old rows on disk.

        The same is done for sessions that have changed or gone since they were indexed. Text that was embedded
        before keeps its vector. An index that is damaged, or of another version, is deleted. After a crash, call
        this again.
        """
        with locked(self._lock, timeout=_LOCK_SECONDS):
            readers.wait_for_readers()
            for folder in other_indexes():
                delete(folder)
            manifest = self._read_manifest()
            if not manifest or not self._has_table():
                delete(self.folder)
                return
            fresh = Index(f"scrubbed-{self.folder.name}")
            try:
                fresh._fill_from(Table(self.folder), manifest, set(sessions))
                self._swap_in(fresh)
            except StoreError:
                delete(self.folder)  # the next search builds it
            finally:
                for folder in other_indexes():
                    delete(folder)

    def compact(self) -> None:
        with locked(self._lock, timeout=_LOCK_SECONDS):
            readers.wait_for_readers()
            self._open()[0].compact()

    def replace_with(self, other: "Index") -> None:
        """A crash half way leaves no index, which the next run builds."""
        with locked(self._lock, timeout=_LOCK_SECONDS):
            readers.wait_for_readers()
            self._swap_in(other)

    def _swap_in(self, other: "Index") -> None:
        old = self.folder.with_name(f"old-{self.folder.name}")
        shutil.rmtree(old, ignore_errors=True)
        try:
            self.folder.rename(old)
            other.folder.replace(self.folder)
        except OSError as error:
            raise StoreError(f"Cannot replace {self.folder} ({error.strerror}). Check its permissions.") from error
        shutil.rmtree(old, ignore_errors=True)

    def _fill_from(self, old: Table, manifest: _Manifest, remade: set[str]) -> None:
        """Copy the rows that are current, and make the others again.

        What compaction leaves of a deleted row depends on thresholds. A fresh table never held it.
        """
        current, table = stamps(), Table(self.folder)
        remade = (remade | set(_due(manifest, current, None))) & manifest.sessions.keys()
        kept = _Manifest(sessions={name: held for name, held in manifest.sessions.items() if name not in remade})
        _check_counts(table.copy_from(old, kept.sessions), kept)
        self._write(kept)
        due = iter(sorted(remade & current.keys()))
        while batch := list(islice(due, SESSIONS_A_COMMIT)):
            ready: dict[str, SessionRows] = {}
            for session in batch:
                with suppress(StoreError):  # a damaged record is left out, and the next search says so
                    ready[session] = prepare(session, old.rows(session))
            if ready:
                self._commit(table, kept, current, ready)
        table.tidy()

    @property
    def _manifest_path(self) -> Path:
        return self.folder / "manifest.json"

    def _open(self) -> tuple[Table, _Manifest]:
        if not self._has_table():
            self._manifest_path.unlink(missing_ok=True)
        table = Table(self.folder)
        return table, self._read_manifest() or _Manifest(sessions={session: _Held() for session in table.sessions()})

    def _has_table(self) -> bool:
        return any(self.folder.glob("*.lance"))

    def _read_manifest(self) -> _Manifest | None:
        try:
            return _Manifest.model_validate_json(self._manifest_path.read_bytes())
        except (OSError, ValueError):
            return None

    def _write(self, manifest: _Manifest) -> None:
        write_atomically(self._manifest_path, manifest.model_dump_json(exclude_defaults=True).encode(), sync=False)

    def _commit(
        self, table: Table, manifest: _Manifest, current: dict[str, str], batch: Mapping[str, SessionRows | None]
    ) -> list[str]:
        before = manifest.sessions
        self._write(_Manifest(sessions=before | {session: _Held() for session in batch}))
        notes: list[str] = []
        rows: list[Row] = []
        for session, ready in batch.items():
            known = before.pop(session, None)
            if session not in current:
                continue
            try:
                if not ready or ready.stamp != current[session]:
                    ready = prepare(session, ready.rows if ready else table.rows(session) if known else [])
            except StoreError as error:
                notes.append(f"{LEFT_OUT}: {error}")
                continue
            shared = ready.parent in current
            own = [row for row in ready.rows if not (shared and row.id in ready.inherited)]
            before[session] = _Held(
                stamp=current[session],
                rows=len(own),
                models=ready.models,
                lacking=list(ready.lacking),
                parent=ready.parent,
                parent_stored=shared,
            )
            notes += [note for its in ready.lacking.values() for note in its]
            rows += own
        table.replace(list(batch), rows)
        self._write(manifest)
        return notes


def _batches(prepared: Iterable[SessionRows]) -> Iterator[dict[str, SessionRows]]:
    batch: dict[str, SessionRows] = {}
    for ready in prepared:
        batch[ready.session] = ready
        if len(batch) == SESSIONS_A_COMMIT or sum(len(each.rows) for each in batch.values()) >= _ROWS_A_COMMIT:
            yield batch
            batch = {}
    if batch:
        yield batch


def _check_counts(counted: Counter[str], manifest: _Manifest) -> None:
    for session in counted.keys() | manifest.sessions.keys():
        held = manifest.sessions.get(session)
        if not held or (held.stamp != "unknown" and held.rows != counted[session]):
            raise StoreError(f"The search index has the wrong rows for {session}. Run `recover index --rebuild`.")


def _due(manifest: _Manifest, current: dict[str, str], only: set[str] | None) -> list[str]:
    """The sessions that are new, changed or gone, and those whose vectors can now be made, or are another model's."""
    chosen = models_stamp()

    def is_due(session: str) -> bool:
        held = manifest.sessions.get(session)
        if not held:
            return session in current
        changed = held.stamp != current.get(session) or held.parent_stored != (held.parent in current)
        return (
            changed
            or held.models != chosen
            or any(load_embedder(model, "network", "word_vectors")[0] for model in held.lacking)
        )

    return sorted(filter(is_due, current.keys() | manifest.sessions.keys() if only is None else only))
