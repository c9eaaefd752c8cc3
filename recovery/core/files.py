"""Writes that survive a crash. Hooks import this, so it imports next to nothing."""

import os
from contextlib import suppress
from pathlib import Path

from recovery.core.errors import StoreError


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


def stamp(path: "Path | os.DirEntry[str]") -> str:
    """Changes whenever the file is rewritten. Empty if there is no such file."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return ""
    return f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}"
