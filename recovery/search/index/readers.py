"""Who is reading the index. A search holds no lock, so its files must stay until it is done."""

import os
import time
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path

from recovery.core.home import lock_path
from recovery.core.locks import BusyError, locked

# A reader older than this is a server between searches, which will open the table again.
_LONGEST_SEARCH_SECONDS = 10


def announce(reader: object) -> None:
    """Count as a reader for as long as this object lives. The caller holds the index lock."""
    name = f"reader-{os.getpid()}-{os.urandom(4).hex()}"
    held = ExitStack()
    held.callback(_remove, lock_path(name))
    held.enter_context(locked(name))
    weakref.finalize(reader, held.close)


def wait_for_readers() -> None:
    """Let other processes' searches finish. The caller holds the index lock, so none can open the table."""
    for path in lock_path("index").parent.glob("reader-*.lock"):
        if not path.name.startswith(f"reader-{os.getpid()}-"):
            with suppress(OSError, BusyError):
                age = max(time.time() - path.stat().st_mtime, 0)
                with locked(path.stem, timeout=_LONGEST_SEARCH_SECONDS - age):
                    pass
            _remove(path)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
