"""Writes that survive a crash, and locks between processes. Hooks import this, so it imports next to nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from recovery.errors import StoreError
from recovery.store.home import lock_path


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
    from filelock import FileLock, Timeout

    path = lock_path(name)
    try:
        held = FileLock(path, mode=0o600).acquire(timeout=timeout)
    except Timeout as error:
        raise StoreError(f"Another recover process holds the {name} lock. Try again when it is done.") from error
    except OSError as error:
        raise StoreError(f"Cannot lock {path} ({error.strerror}). Check the disk's space and permissions.") from error
    with held:
        yield
