"""The portable archive: a ZIP file of a manifest, the log and the records. It is read in place, never unpacked."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

from pydantic import BaseModel

from recovery.core.errors import ArchiveError, StoreError
from recovery.core.files import replacing, require_file
from recovery.core.ids import ID_LENGTH
from recovery.store import log, record_file
from recovery.store.record import Record
from recovery.store.tombstones import ALLOW, FORGET, Allowance, Tombstone

ARCHIVE_VERSION = 1
MAX_MEMBER_BYTES = 1 << 30

_MANIFEST, _LOG = "recover-archive.json", "log.jsonl"
_ID = re.compile(f"[0-9a-f]{{{ID_LENGTH}}}")


class _Versions(BaseModel):
    format_version: int
    record_version: int = record_file.RECORD_VERSION
    log_version: int = log.LOG_VERSION


class _Manifest(_Versions):
    sessions: list[str]
    entries: int


def write(path: Path, records: Iterable[Record], entries: list[log.Entry]) -> int:
    """Returns the number of records. The file appears whole or not at all."""
    if os.path.lexists(path) and not _is_ours(path):
        raise ArchiveError(f"{path} exists, and is not an archive of recover's. Name another file.")
    manifest = _Manifest(format_version=ARCHIVE_VERSION, sessions=[], entries=len(entries))
    try:
        with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zipped:
            for record in records:
                zipped.writestr(_member(record.id), record_file.encode(record))
                manifest.sessions.append(record.id)
            zipped.writestr(_LOG, b"".join(map(log.encode, entries)))
            zipped.writestr(_MANIFEST, manifest.model_dump_json())
    except OSError as error:
        raise ArchiveError(f"Cannot write {path} ({error.strerror}). Check the folder and the disk's space.") from error
    return len(manifest.sessions)


class Archive:
    """Making one reads and checks all of it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as zipped:
            if any(member.file_size > MAX_MEMBER_BYTES for member in zipped.infolist()):
                raise ArchiveError(f"{path} holds a file of more than 1 GB. Export it again, a project at a time.")
            if any(member.compress_size > path.stat().st_size for member in zipped.infolist()):
                raise ValueError("a file is larger than the archive")  # reading it would ask for that much memory
            manifest = self._manifest(zipped.read(_MANIFEST))
            if sorted(zipped.namelist()) != sorted([_MANIFEST, _LOG, *map(_member, set(manifest.sessions))]):
                raise ValueError("the files are not those that the manifest lists")
            self.sessions = list(dict.fromkeys(manifest.sessions))
            self.entries = [self._entry(line) for line in zipped.read(_LOG).splitlines()]
            if len(self.entries) != manifest.entries:
                raise ValueError("log entries are missing")
        for _ in self.records():
            pass

    def records(self) -> Iterator[Record]:
        with self._opened() as zipped:
            for session in self.sessions:
                record = record_file.read_record(cast(Path, zipfile.Path(zipped, _member(session))))
                if record.id != session or not _ID.fullmatch(session):  # the id becomes a file's name
                    raise ValueError("a record is not the one that its name says")
                yield record

    def _manifest(self, content: bytes) -> _Manifest:
        theirs, ours = _Versions.model_validate_json(content), _Versions(format_version=ARCHIVE_VERSION)
        if any(getattr(theirs, name) > version for name, version in ours):
            raise ArchiveError(f"{self.path} was written by a newer version of recover. Upgrade recover to import it.")
        return _Manifest.model_validate_json(content)

    def _entry(self, line: bytes) -> log.Entry:
        if not (entry := log.decode(line, self.path)) or entry.type == log.REWRITE:
            raise ValueError("not a log entry that an export writes")
        log.encode(entry)
        if entry.type == ALLOW:
            Allowance.model_validate(entry.fields)
        if entry.type == FORGET:
            stone = Tombstone.model_validate(entry.fields)
            named = [*stone.sessions, *stone.entries, *stone.projects, *(cut.session for cut in stone.cuts)]
            if not all(map(_ID.fullmatch, named)):
                raise ValueError("a tombstone names something that is not an id")
        return entry

    @contextmanager
    def _opened(self) -> Iterator[zipfile.ZipFile]:
        try:
            file = require_file(self.path).open("rb")
        except OSError as error:
            raise ArchiveError(f"Cannot read {self.path} ({error.strerror}). Check the path.") from error
        try:
            with file, zipfile.ZipFile(file) as zipped:
                yield zipped
        except (
            *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),  # the last for encryption
            *(KeyError, ValueError, StoreError),
        ) as error:
            raise ArchiveError(
                f"{self.path} is damaged, or is not an archive of recover's. Make a new one with `recover export`."
            ) from error


def _member(session: str) -> str:
    return f"records/{session}.jsonl"


def _is_ours(path: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(require_file(path)) as zipped:
        return _MANIFEST in zipped.namelist()
    return False
