"""Locks between processes, and between threads. Hooks take none, since importing filelock is slow."""

from collections.abc import Iterator
from contextlib import contextmanager

from recovery.core.errors import StoreError
from recovery.core.home import lock_path

_POLL_SECONDS = 0.01


class BusyError(StoreError):
    """Another process held a lock for as long as we would wait."""


@contextmanager
def locked(name: str, *, timeout: float = 60) -> Iterator[None]:
    """Hold one of the store's locks. It is not re-entrant. The system frees it if the process dies."""
    from filelock import FileLock, Timeout

    path = lock_path(name)
    # Any thread may release it. A soft lock would outlive a killed process, so there is no falling back to one.
    lock = FileLock(path, mode=0o600, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire(timeout=max(timeout, 0), poll_interval=_POLL_SECONDS)  # filelock reads a negative time as for ever
    except Timeout:
        raise BusyError(f"Another recover process holds the {name} lock. Try again when it is done.") from None
    except OSError as error:
        raise StoreError(f"Cannot lock {path} ({error.strerror}). Check the disk's space and permissions.") from error
    try:
        yield
    finally:
        lock.release()
