"""The latest failures of the hooks and their queue. A hook must not disturb the agent, so `doctor` shows them."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from recovery.core.errors import RecoverError
from recovery.core.files import write_atomically
from recovery.core.home import cache_folder, home_path

KEPT = 50
_WIDTH = 400


class Failure(NamedTuple):
    time: str
    event: str
    problem: str


def record(event: str, problem: str) -> None:
    """Does nothing if the store cannot be written, which `doctor` finds by itself."""
    from recovery.core.redaction import redact
    from recovery.core.text import clip

    try:
        problem = redact(problem)
    except RecoverError as error:  # without the user's patterns, only this much is safe to keep
        problem = str(error)
    failure = Failure(time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), event, clip(problem, _WIDTH))
    with suppress(RecoverError):
        cache_folder(path().parent.name)
        write_atomically(path(), json.dumps([*latest(), failure][-KEPT:], indent=1).encode(), sync=False)


def latest() -> list[Failure]:
    """Oldest first."""
    try:
        return [Failure(*map(str, each)) for each in json.loads(path().read_bytes())]
    except (OSError, ValueError, TypeError):
        return []


def path() -> Path:
    return home_path() / "cache" / "hooks" / "failures.json"
