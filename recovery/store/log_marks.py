"""The greatest size that each log file has had. They are no cache: nothing else shows that lines went missing."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from recovery.core.errors import StoreError
from recovery.core.files import write_atomically
from recovery.core.home import home_path, marks_folder
from recovery.core.locks import locked
from recovery.store import log


class Loss(NamedTuple):
    file: Path
    missing: int  # bytes
    mark: Path  # deleting it accepts the loss


class _Mark(NamedTuple):
    size: int = 0
    time: str = ""
    lost: int = 0  # bytes that were missing when the file was next written, and that its size no longer shows


@contextmanager
def tracked(path: Path) -> Iterator[None]:
    """Change a log file inside this, under the log's lock."""
    lost = missing_bytes(path)
    yield
    _write(path, lost)


def losses() -> list[Loss]:
    """The files that got shorter or vanished. The others, such as another machine's, have their marks raised."""
    with locked("log"):
        found = []
        for path in sorted(marked_files().union(log.files())):
            if missing := missing_bytes(path):
                found.append(Loss(path, missing, _mark_path(path)))
            elif _size(path) != _read(path).size:
                _write(path, 0)
        return found


def marked_files() -> set[Path]:
    return {home_path() / "log" / mark.stem for mark in home_path().glob("marks/*.jsonl.mark")}


def missing_bytes(path: Path) -> int:
    """How much a log file has lost, other than by a rewrite."""
    mark, size = _read(path), _size(path)
    expected = mark.size
    if size < expected:
        for note in log.entries(log.REWRITE):
            left = note.fields.get("size")
            if note.fields.get("file") == path.name and note.time >= mark.time and isinstance(left, int):
                expected = left
    return mark.lost + max(expected - size, 0)


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _mark_path(path: Path) -> Path:
    return marks_folder() / f"{path.name}.mark"


def _read(path: Path) -> _Mark:
    try:
        size, time, lost = json.loads(_mark_path(path).read_bytes())
        return _Mark(int(size), str(time), int(lost))
    except (OSError, ValueError, TypeError, StoreError):
        return _Mark()


def _write(path: Path, lost: int) -> None:
    mark = _Mark(_size(path), datetime.now(UTC).isoformat(timespec="microseconds"), lost)
    with suppress(StoreError):  # the entry is safe, and a mark that lags raises no false alarm
        write_atomically(_mark_path(path), json.dumps(mark).encode(), sync=False)
