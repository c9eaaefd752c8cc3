"""Stores and indexes the transcripts that hooks have queued."""

import time

from recovery.core.errors import RecoverError
from recovery.store import hook_failures, queue

DRAIN_SECONDS = 10
TRIES = 5  # each costs a search the start of a worker
_SMALL_BYTES = 4 << 20


def drain(seconds: float | None = None) -> int:
    """Store and index what is queued, for about this long. Returns how many sessions are new or have changed.

    What is left waits for the next call, and so does what failed through no fault of the transcript's.
    Failures go to the hooks' log, and never to the caller.
    """
    deadline, stored = time.monotonic() + (DRAIN_SECONDS if seconds is None else seconds), 0
    entries, unreadable = queue.entries()
    for error in unreadable:
        hook_failures.record("queue", f"Cannot read {error.filename} ({error.strerror}). Check its permissions.")
    # Each large file by itself, and last, so that one cannot starve the rest.
    small = [entry for entry in entries if entry.size <= _SMALL_BYTES]
    try:
        for batch in (small, *([entry] for entry in entries[len(small) :])):
            if batch and deadline - time.monotonic() > 1.5 * min(entry.too_short for entry in batch):
                stored += _store(batch, deadline)
    except (RecoverError, OSError) as error:
        hook_failures.record("queue", str(error))
    return stored


def _store(batch: list[queue.Entry], deadline: float) -> int:
    from recovery.operations.index.run import index_within

    seconds = deadline - time.monotonic()
    summary, left = index_within([entry.transcript for entry in batch], seconds)
    for problem in summary.problems:
        hook_failures.record("queue", f"{problem['path']}: {problem['reason']}")
    failed = {problem["path"] for problem in summary.problems}
    for entry in batch:
        if entry.is_queued_again():
            continue  # there is more to read
        if entry.transcript not in left:
            entry.remove()
        elif entry.transcript in failed:
            _count_failure(entry)
        elif entry.size > _SMALL_BYTES and time.monotonic() >= deadline:
            queue.add(entry.transcript, seconds, entry.failures)
    return summary.sessions


def _count_failure(entry: queue.Entry) -> None:
    if entry.failures + 1 < TRIES:
        queue.add(entry.transcript, entry.too_short, entry.failures + 1)
    else:
        hook_failures.record("queue", f"Gave up after {TRIES} tries. Run `recover index` on {entry.transcript}")
        entry.remove()
