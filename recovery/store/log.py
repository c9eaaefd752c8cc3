"""The activity log: what people and agents state directly. Hooks import this, so it imports next to nothing."""

import heapq
import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime, timedelta
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from recovery.core.encoding import encodable
from recovery.core.errors import StoreError
from recovery.core.files import delete, require_file, stamp, sync_folder, write_atomically
from recovery.core.home import home_path, log_folder
from recovery.core.ids import ID_LENGTH, digest
from recovery.core.locks import locked

LOG_VERSION = 1
REWRITE = "rewrite"  # the type of the entry that says why a file got shorter
MOVED = "moved"  # the type of the entry that gives its project what was logged so far under its `former` keys
SPEND = "spend"  # the type of the entries that reserve and settle what a request or a batch costs
SIGNS = "signs"  # the type of the entry that says how to know a checkout of its project again
FORGET, ALLOW = "forget", "allow"  # the types of a tombstone, and of the entry that lifts one
UNDO = "undo"  # the type of the entry that takes back its `target`, a review, an amendment or a link
UNDONE = "undone"  # the type under which that target is then replayed, so that it counts for nothing
TORN = b" [torn]"  # ends a line whose writer died, which unlike a damaged line was never an entry

_ID = re.compile(f"[0-9a-f]{{{ID_LENGTH}}}")
_VALUES = itemgetter("id", "time", "machine", "type", "project", "fields")
_TYPES = (str, str, str, str, str, dict)


class Entry(NamedTuple):
    id: str
    time: str  # ISO 8601 in UTC, of fixed width, so that it sorts as text
    machine: str
    type: str
    project: str  # a `Project.key`, or empty
    fields: dict[str, Any]
    file: Path  # where it is kept


def append(entry_type: str, project: str, fields: Mapping[str, object], after: str = "") -> Entry:
    """Add an entry, whose fields are any JSON. It is redacted, and on disk before this returns.

    Its time is later than `after`, whatever the clock says.
    """
    from recovery.core.redaction import redactor

    redacted = _redacted(dict(fields), redactor())
    with locked("log"):
        entry = _new(entry_type, project, redacted, after)
        with _tracked(entry.file):
            _add_line(entry.file, encode(entry))
    return entry


def adopt(foreign: Iterable[Entry]) -> int:
    """Take in another store's entries, redacted, with their ids and times. Returns how many were new."""
    from recovery.core.redaction import redactor

    redact = redactor()
    with locked("log"):
        known = {entry.id for entry in entries()}
        new = {entry.id: entry for entry in foreign if entry.id not in known}
        if new:
            # A file of their own: at the end of today's, they would replay after everything in it.
            lines = (encode(entry._replace(fields=_redacted(entry.fields, redact))) for entry in new.values())
            name = f"{datetime.now(UTC).date()}-{_machine()}-import-{digest(*new)}-{os.urandom(2).hex()}.jsonl"
            with _tracked(log_folder() / name):
                write_atomically(log_folder() / name, b"".join(lines))
    return len(new)


def rewrite(change: Callable[[Entry], Entry | None], names: Iterable[str]) -> None:
    """Change or drop entries on disk. A line that cannot be read goes if it holds one of `names`."""
    marks = [name.encode() for name in names]

    def revised(line: bytes, path: Path) -> bytes:
        if not (entry := decode(line, path)):
            return b"" if any(mark in line for mark in marks) else line
        changed = change(entry)
        return line if changed == entry else encode(changed) if changed else b""

    with locked("log"):
        for draft in log_folder().glob(".*.tmp"):
            delete(draft)
        # Not only `files`: file sync gives its copies any ending.
        for path in sorted(filter(Path.is_file, log_folder().glob("*.jsonl*"))):
            old = _content(path)
            new = b"".join(revised(line, path) for line in io.BytesIO(old))
            if new != old:
                with _tracked(path):
                    _replace(path, new)


def redact_again(redact: Callable[[str], str]) -> None:
    """Redact the entries on disk. Those that hold only ids, keys and digests are left, since these must match."""
    spared = (REWRITE, MOVED, SIGNS, FORGET, ALLOW)
    rewrite(lambda entry: entry if entry.type in spared else entry._replace(fields=_redacted(entry.fields, redact)), ())


def _replace(path: Path, content: bytes) -> None:
    """The note is on disk no later than the change, so a crash never leaves a file shorter unexplained."""
    note = _new(REWRITE, "", {"file": path.name, "size": len(content)})
    if note.file == path:
        content += b"\n" if content and not content.endswith(b"\n") else b""
        while note.fields["size"] != (size := len(content) + len(encode(note))):  # the size counts its own digits
            note.fields["size"] = size
        content += encode(note)
    else:
        with _tracked(note.file):
            _add_line(note.file, encode(note))
    write_atomically(path, content)


def _tracked(path: Path) -> AbstractContextManager[None]:
    from recovery.store.log_marks import tracked

    return tracked(path)


def _new(entry_type: str, project: str, fields: dict[str, Any], after: str = "") -> Entry:
    """Call it under the lock, so that a file is in order."""
    time, machine = datetime.now(UTC).isoformat(timespec="microseconds"), _machine()
    if after >= time:
        time = after
        with suppress(OverflowError):
            time = (datetime.fromisoformat(after) + timedelta(microseconds=1)).isoformat(timespec="microseconds")
    path = log_folder() / f"{time[:10]}-{machine}.jsonl"
    return Entry(os.urandom(ID_LENGTH // 2).hex(), time, machine, entry_type, project, fields, path)


def entries(*types: str) -> Iterator[Entry]:
    """Every machine's entries, oldest first. A file keeps its own order, even if the clock was set back.

    Given `types`, only those, and the other lines are not parsed. Each has the key that its project has now.
    """
    by_file = [read(path, types and (*types, MOVED)) for path in files()]
    moves = [entry for each in by_file for entry in each if entry.type == MOVED]
    seen: set[str] = set()
    for entry in under_current_keys(heapq.merge(*by_file, key=lambda entry: entry.time), moves):
        if entry.id not in seen and (not types or entry.type in types):  # file sync leaves "conflicted copies"
            seen.add(entry.id)
            yield entry


def under_current_keys(found: Iterable[Entry], moves: list[Entry]) -> Iterator[Entry]:
    """Give each entry the key that its project has after all the log's `moves`."""
    moves = sorted(moves, key=lambda entry: entry.time)
    return (entry if entry.type == MOVED else _after(moves, entry) for entry in found)


def taken_back(found: Iterable[Entry]) -> set[str]:
    """The ids of the entries that these undo."""
    return {str(entry.fields.get("target")) for entry in found if entry.type == UNDO}


def _after(moves: list[Entry], entry: Entry) -> Entry:
    for move in moves:
        former = move.fields.get("former")
        if entry.time <= move.time and isinstance(former, list) and entry.project in former:
            entry = entry._replace(project=move.project)
    return entry


def files() -> list[Path]:
    """The log's files. Looking creates nothing."""
    folder = home_path() / "log"
    return [folder / name for name in sorted(each.name for each in _listed())]


def stamps() -> dict[str, str]:
    """For the name of each file, a value that changes when it does."""
    return {each.name: stamp(each) for each in _listed()}


def version() -> object:
    """Changes when the log does, at the cost of a stat for each file."""
    return home_path(), frozenset(stamps().items())


def _listed() -> list[os.DirEntry[str]]:
    folder = home_path() / "log"
    try:
        with os.scandir(folder) as found:
            return [each for each in found if each.name.endswith(".jsonl")]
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
        return value if _ID.fullmatch(value) else redact(encodable(value))
    if isinstance(value, dict):
        return {name: _redacted(each, redact) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_redacted(each, redact) for each in value]
    return value


def encode(entry: Entry) -> bytes:
    content = {"format_version": LOG_VERSION, **entry._asdict()}
    del content["file"]
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def _add_line(path: Path, line: bytes) -> None:
    try:
        with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            if size := file.seek(0, os.SEEK_END):
                file.seek(size - 1)
                if file.read(1) != b"\n":  # a writer died here
                    line = (b"\n" if decode(lines(path)[-1], path) else TORN + b"\n") + line
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise StoreError(f"Cannot write {path} ({error.strerror}). Check the disk's space and permissions.") from error
    if not size:
        sync_folder(path.parent)


def lines(path: Path) -> list[bytes]:
    return _content(path).split(b"\n")


def read(path: Path, types: tuple[str, ...] = ()) -> list[Entry]:
    """One file's entries, under the keys that they were logged with."""
    content = _content(path)
    if types and not any(f'"{name}"'.encode() in content for name in types):
        return []
    wanted = content.split(b"\n")
    if types:
        wanted = list(filter(re.compile(f'"(?:{"|".join(map(re.escape, types))})"'.encode()).search, wanted))
    return [entry for line in wanted if (entry := decode(line, path)) and (not types or entry.type in types)]


def _content(path: Path) -> bytes:
    try:
        return require_file(path).read_bytes()
    except OSError as error:
        raise _unreadable(path, error) from error


def decode(line: bytes, path: Path) -> Entry | None:
    """None for a damaged line, and for one in a later format."""
    try:
        content = json.loads(line)
        values = _VALUES(content)
        if tuple(map(type, values)) == _TYPES and content["format_version"] <= LOG_VERSION:
            return Entry._make((*values, path))
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    return None


def _unreadable(path: Path, error: OSError) -> StoreError:
    return StoreError(f"Cannot read {path} ({error.strerror}). Check its permissions.")
