"""The latest failures of the hooks and their queue. A hook must not disturb the agent, so `doctor` shows them."""

import json
import os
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
    # A file each, so that hooks which fail at once need no lock.
    name = f"failures_{time.time_ns():020}_{os.urandom(4).hex()}.json"
    with suppress(RecoverError, OSError):
        write_atomically(cache_folder(folder().name) / name, json.dumps([failure], indent=1).encode(), sync=False)
        for old in _files()[:-KEPT]:
            old.unlink(missing_ok=True)


def latest() -> list[Failure]:
    """Oldest first."""
    failures: list[Failure] = []
    for file in _files():
        with suppress(OSError, ValueError, TypeError):
            failures += [Failure(*map(str, each)) for each in json.loads(file.read_bytes())]
    return failures[-KEPT:]


def folder() -> Path:
    return home_path() / "cache" / "hooks"


def _files() -> list[Path]:
    """Oldest first. Earlier versions kept them all in failures.json, which sorts before the rest."""
    return sorted(folder().glob("failures*.json"))
