"""Writes that survive a crash, and locks between processes. Hooks import this, so it imports next to nothing."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from recovery.core.errors import StoreError
from recovery.core.home import lock_path

_LOCK_POLL_SECONDS = 0.01


class BusyError(StoreError):
    """Another process held a lock for as long as we would wait."""


def write_atomically(path: Path, content: bytes, *, sync: bool = True, mode: int = 0o600) -> None:
    """Readers see the old content or the new. With `sync`, the new is on disk before this returns."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        draft.touch(mode=mode, exist_ok=False)
        with draft.open("wb") as file:
            file.write(content)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
        if sync:
            sync_folder(path.parent)
    except OSError as error:
        raise StoreError(f"Cannot write {path} ({error.strerror}). Check the disk's space and permissions.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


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


def stamp(path: Path) -> str:
    """Changes whenever the file is rewritten. Empty if there is no such file."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return ""
    return f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}"


@contextmanager
def locked(name: str, *, timeout: float = 60) -> Iterator[None]:
    """Hold one of the store's locks. The system frees it if the process dies."""
    path, deadline = lock_path(name), time.monotonic() + timeout
    with ExitStack() as held:
        try:
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
            held.callback(os.close, descriptor)
            while not _try_lock(descriptor, held):
                if time.monotonic() >= deadline:
                    raise BusyError(f"Another recover process holds the {name} lock. Try again when it is done.")
                time.sleep(_LOCK_POLL_SECONDS)
        except OSError as error:
            raise StoreError(
                f"Cannot lock {path} ({error.strerror}). Check the disk's space and permissions."
            ) from error
        yield


def _try_lock(descriptor: int, held: ExitStack) -> bool:
    # The system's own calls, since importing a locking library takes longer than a hook may.
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            held.callback(msvcrt.locking, descriptor, msvcrt.LK_UNLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
