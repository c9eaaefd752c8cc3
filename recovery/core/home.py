"""Where the store lives. Hooks import this, so it imports next to nothing."""

import os
from pathlib import Path

from recovery.core.errors import StoreError


def home() -> Path:
    """The store's folder, made on first use."""
    return _private(home_path())


def home_path() -> Path:
    """Where the store's folder is, or would be."""
    if chosen := os.environ.get("RECOVER_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("recover", appauthor=False)


def records_folder() -> Path:
    return _private(home() / "records")


def log_folder() -> Path:
    return _private(home() / "log")


def handoffs_folder(project: str) -> Path:
    return _private(_private(home() / "handoffs") / project)


def queue_folder() -> Path:
    return _private(home() / "queue")


def asked_folder() -> Path:
    return _private(home() / "asked")


def marks_folder() -> Path:
    return _private(home() / "marks")


def cache_folder(name: str) -> Path:
    """A folder for derived data: deleting it, or all of cache/, loses nothing."""
    return _private(_private(home() / "cache") / name)


def unfinished_forget() -> Path:
    """This file exists from before a tombstone is logged until what it names is off the disk."""
    return home_path() / "forgetting"


def purge_due() -> Path:
    """This file exists once something forgotten has been seen on the disk. Without the cache, it is seen again."""
    return home_path() / "cache" / "purge-due"


def lock_path(name: str) -> Path:
    # Outside cache/, so that deleting the cache cannot give one lock to two processes.
    return _private(home() / "locks") / f"{name}.lock"


def _private(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(
            f"Cannot use {folder} ({error.strerror}). Set RECOVER_HOME to a folder that you can write to."
        ) from error
    return folder
