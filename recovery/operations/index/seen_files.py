"""The transcripts that earlier runs read, so that this one need not read them again."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from recovery.core.errors import StoreError
from recovery.memory import database
from recovery.views.results.index import Outcome


class SeenFile(NamedTuple):
    stamp: str
    workspace: str  # as given with --workspace
    exclusions: str  # those in force, if they kept a session out
    outcome: Outcome
    reason: str
    sessions: list[str]


def load() -> dict[str, SeenFile]:
    with suppress(StoreError), database.reading() as rows:
        found = rows.execute("SELECT * FROM transcripts")
        return {json.loads(path): SeenFile._make(json.loads(seen)) for path, seen in found}
    return {}


def note(path: str, seen: SeenFile) -> None:
    with suppress(StoreError), database.writing() as rows:  # the next run is slower, not wrong
        rows.execute("REPLACE INTO transcripts VALUES (?, ?)", (json.dumps(path), json.dumps(seen)))


def drop(paths: Iterable[str]) -> None:
    with suppress(StoreError), database.writing() as rows:
        rows.executemany("DELETE FROM transcripts WHERE path = ?", ((json.dumps(path),) for path in paths))


def clear() -> None:
    with suppress(database.DamagedError), database.writing() as rows:
        rows.execute("DELETE FROM transcripts")
