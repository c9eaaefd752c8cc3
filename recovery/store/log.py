"""The activity log: what people and agents state directly. Hooks import this, so it imports next to nothing."""

import heapq
import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from recovery.errors import StoreError
from recovery.ids import ID_LENGTH, digest
from recovery.store.files import locked, sync_folder
from recovery.store.home import home_path, log_folder

LOG_VERSION = 1

_ID = re.compile(f"[0-9a-f]{{{ID_LENGTH}}}")


class Entry(NamedTuple):
    id: str
    time: str  # ISO 8601 in UTC, of fixed width, so that it sorts as text
    machine: str
    type: str
    project: str  # a `Project.key`, or empty
    fields: dict[str, Any]
    file: Path  # where it is kept


def append(entry_type: str, project: str, fields: Mapping[str, object]) -> Entry:
    """Add an entry, whose fields are any JSON. It is redacted, and on disk before this returns."""
    from recovery.redaction import redactor

    redacted = _redacted(dict(fields), redactor())
    machine = _machine()
    with locked("log"):
        time = datetime.now(UTC).isoformat(timespec="microseconds")  # under the lock, so that a file is in order
        path = log_folder() / f"{time[:10]}-{machine}.jsonl"
        entry = Entry(os.urandom(ID_LENGTH // 2).hex(), time, machine, entry_type, project, redacted, path)
        _add_line(path, _encode(entry))
    return entry


def entries() -> Iterator[Entry]:
    """Every entry of every machine, oldest first. A file keeps its own order, even if the clock was set back."""
    seen: set[str] = set()
    for entry in heapq.merge(*map(_read, files()), key=lambda entry: entry.time):
        if entry.id not in seen:  # file sync leaves "conflicted copies"
            seen.add(entry.id)
            yield entry


def files() -> list[Path]:
    """The log's files. Looking creates nothing."""
    folder = home_path() / "log"
    try:
        return sorted(path for path in folder.iterdir() if path.suffix == ".jsonl")
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise _unreadable(folder, error) from error


def _machine() -> str:
    # Not kept in the store, which may be synced between machines.
    if sys.platform == "win32":
        return digest("machine", os.environ.get("COMPUTERNAME", ""))
    return digest("machine", os.uname().nodename)


def _redacted(value: Any, redact: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        # Our ids tie entries together, and a user's pattern for hexadecimal keys may well fit them.
        return value if _ID.fullmatch(value) else redact(value.encode(errors="replace").decode())
    if isinstance(value, dict):
        return {name: _redacted(each, redact) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_redacted(each, redact) for each in value]
    return value


def _encode(entry: Entry) -> bytes:
    import jsonlines

    content = {"format_version": LOG_VERSION, **entry._asdict()}
    del content["file"]
    line = io.BytesIO()
    with jsonlines.Writer(line, compact=True) as writer:
        writer.write(content)
    return line.getvalue()


def _add_line(path: Path, line: bytes) -> None:
    try:
        with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            if size := file.seek(0, os.SEEK_END):
                file.seek(size - 1)
                if file.read(1) != b"\n":  # a writer died here
                    line = b"\n" + line
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise StoreError(f"Cannot write {path} ({error.strerror}). Check the disk's space and permissions.") from error
    if not size:
        sync_folder(path.parent)


def _read(path: Path) -> list[Entry]:
    try:
        return [entry for line in path.read_bytes().split(b"\n") if (entry := _decode(line, path))]
    except OSError as error:
        raise _unreadable(path, error) from error


def _decode(line: bytes, path: Path) -> Entry | None:
    """None for a damaged line, and for one in a later format."""
    try:
        content = json.loads(line.decode("utf-8-sig"))
        texts = [content[name] for name in ("id", "time", "machine", "type", "project")]
        sound = all(isinstance(text, str) for text in texts) and isinstance(content["fields"], dict)
        if sound and content["format_version"] <= LOG_VERSION:
            return Entry._make([*texts, content["fields"], path])
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    return None


def _unreadable(path: Path, error: OSError) -> StoreError:
    return StoreError(f"Cannot read {path} ({error.strerror}). Check its permissions.")
