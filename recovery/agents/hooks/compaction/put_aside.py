"""The transcript is read before a compaction and its lines are used after, so that two hooks share the time."""

import json
import time
from contextlib import suppress
from pathlib import Path

from recovery.agents.hooks.protocol import Call
from recovery.core.errors import RecoverError
from recovery.core.files import write_atomically
from recovery.core.home import cache_folder
from recovery.core.ids import digest
from recovery.store import hook_failures

_FRESH_SECONDS = 900


def put_aside(call: Call) -> None:
    path = _path(call)
    for left in path.parent.iterdir():  # by compactions that were cancelled
        with suppress(OSError):
            if left == path or not _is_fresh(left):
                left.unlink()
    if kept := _read(call):
        write_atomically(path, json.dumps(kept).encode(), sync=False)


def take(call: Call) -> dict[str, list[str]]:
    """What was put aside, or else what the transcript holds now."""
    with suppress(OSError, ValueError, TypeError):
        if _is_fresh(path := _path(call)):
            kept = dict(json.loads(path.read_bytes()))
            path.unlink()
            return kept
    return _read(call)


def _read(call: Call) -> dict[str, list[str]]:
    """Empty if it cannot be read, or cannot be redacted."""
    from recovery.agents.hooks.compaction.from_transcript import read_kept  # this loads the readers

    try:
        return read_kept(call) if call.transcript else {}
    except (RecoverError, OSError) as error:
        hook_failures.record("keep-list", f"The transcript's part is missing: {error}")
        return {}


def _path(call: Call) -> Path:
    return cache_folder("kept") / f"{digest(call.transcript)}.json"


def _is_fresh(path: Path) -> bool:
    return time.time() - path.stat().st_mtime < _FRESH_SECONDS
