"""The transcripts that hooks have asked to have stored. Hooks import this, so it imports next to nothing.

It lies outside cache/, which `forget` wipes. An entry is only a path, and indexing refuses what was forgotten.
"""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from recovery.core.errors import RecoverError
from recovery.core.files import stamp, write_atomically
from recovery.core.home import home_path, queue_folder
from recovery.core.ids import digest
from recovery.store import hook_failures

DRAIN_SECONDS = 10
_SMALL_BYTES = 4 << 20


class _Entry(NamedTuple):
    size: int
    transcript: str
    too_short: float  # the longest time in which reading it did not finish
    file: Path
    version: str


def add(transcript: str, too_short: float = 0) -> None:
    content = json.dumps([transcript, too_short]).encode()
    write_atomically(queue_folder() / f"{digest(transcript)}.json", content, sync=False)


def waiting() -> list[str]:
    return [entry.transcript for entry in _entries()]


def drain(seconds: float = DRAIN_SECONDS) -> int:
    """Store and index what is queued, for about this long. Returns how many sessions are new or have changed.

    What is left waits for the next call. Failures go to the hooks' log, and never to the caller.
    """
    deadline, entries, stored = time.monotonic() + seconds, _entries(), 0
    # Each large file by itself, and last, so that one cannot starve the rest.
    small = [entry for entry in entries if entry.size <= _SMALL_BYTES]
    try:
        for batch in (small, *([entry] for entry in entries[len(small) :])):
            if batch and deadline - time.monotonic() > 1.5 * min(entry.too_short for entry in batch):
                stored += _store(batch, deadline)
    except (RecoverError, OSError) as error:
        hook_failures.record("queue", str(error))
    return stored


def _store(batch: list[_Entry], deadline: float) -> int:
    from recovery.operations.index.run import index_within

    seconds = deadline - time.monotonic()
    summary, left = index_within([entry.transcript for entry in batch], seconds)
    for problem in summary.problems:
        hook_failures.record("queue", f"{problem['path']}: {problem['reason']}")
    failed = {problem["path"] for problem in summary.problems}
    for entry in batch:
        if stamp(entry.file) != entry.version:
            continue  # queued again meanwhile, so there is more to read
        if entry.transcript not in left or entry.transcript in failed:
            entry.file.unlink(missing_ok=True)
        elif entry.size > _SMALL_BYTES and time.monotonic() >= deadline:
            add(entry.transcript, seconds)
    return summary.sessions


def _entries() -> list[_Entry]:
    """Smallest first. An entry that is damaged, or whose transcript is gone, is dropped."""
    entries = []
    with suppress(OSError):
        for file in list((home_path() / "queue").glob("*.json")):
            try:
                version = stamp(file)
                transcript, too_short = json.loads(file.read_bytes())
                entries.append(_Entry(Path(transcript).stat().st_size, transcript, float(too_short), file, version))
            except (OSError, ValueError, TypeError):
                with suppress(OSError):
                    file.unlink()
    return sorted(entries)
