"""Reads that cannot hang, and writes that survive a crash. Hooks import this, so it imports next to nothing."""

import errno
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter
from pathlib import Path

from recovery.core.encoding import decode
from recovery.core.errors import StoreError

_BINARY_WITHIN = 8000  # as in git: a NUL this early means that a file is not text
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1)  # seconds


def read_text(path: Path, *, max_bytes: int = -1, follow_links: bool = False) -> str:
    """The text of someone else's file, up to `max_bytes` of it, with LF for CRLF.

    Empty for what is missing, unreadable or binary, for a pipe, which would never end, and for a link, which may
    lead out of a workspace.
    """
    try:
        if not stat.S_ISREG(path.stat(follow_symlinks=follow_links).st_mode):
            return ""
        with path.open("rb") as file:
            text = decode(file.read(max_bytes))
    except OSError:
        return ""
    return "" if "\0" in text[:_BINARY_WITHIN] else text.replace("\r\n", "\n")


def require_file(path: Path) -> Path:
    """The path, to be opened. Raises OSError for a pipe or a device, which might never end."""
    if not stat.S_ISREG(path.stat().st_mode):
        raise OSError(errno.EINVAL, "not a regular file", str(path))
    return path


def resolved(path: Path) -> Path:
    """As `Path.resolve`, which before Python 3.13 raises RuntimeError for a loop of links."""
    return Path(os.path.realpath(path))


@contextmanager
def replacing(path: Path, *, sync: bool = True, mode: int = 0o600) -> Iterator[BufferedWriter]:
    """A file to write that takes the place of `path` when the block ends well. Raises OSError.

    Readers see the old content or the new. With `sync`, the new is on disk by the end of the block.
    """
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        draft.touch(mode=mode, exist_ok=False)
        with draft.open("wb") as file:
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        _replace(draft, path)
        if sync:
            sync_folder(path.parent)
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses for as long as another process, such as a hook or a virus scanner, has the file open."""
    for pause in _PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


def write_atomically(path: Path, content: bytes, *, sync: bool = True, mode: int = 0o600) -> None:
    """Write a whole file by `replacing` it. Raises StoreError."""
    try:
        with replacing(path, sync=sync, mode=mode) as file:
            file.write(content)
    except OSError as error:
        raise StoreError(f"Cannot write {path} ({error.strerror}). Check the disk's space and permissions.") from error


def delete(path: Path) -> None:
    """A file, a link or a whole folder, if it is there."""
    import shutil

    try:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(f"Cannot delete {error.filename} ({error.strerror}). Check its permissions.") from error


def sync_folder(folder: Path) -> None:
    # Windows and some network file systems cannot sync a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def stamp(path: "Path | os.DirEntry[str]") -> str:
    """Changes whenever the file is rewritten. Empty if there is no such file."""
    try:
        status = os.stat(path)  # noqa: PTH116 - on Windows a DirEntry's own has no inode, and may be stale
    except FileNotFoundError:
        return ""
    return f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}"
