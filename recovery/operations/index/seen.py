"""What earlier runs saw, so that this one need not read it again. It is a cache."""

import json
from contextlib import suppress
from typing import NamedTuple

from recovery.core.errors import StoreError
from recovery.core.files import write_atomically
from recovery.core.home import cache_folder
from recovery.operations.index.summary import Outcome


class SeenFile(NamedTuple):
    stamp: str
    workspace: str  # as given with --workspace
    exclusions: str  # those in force, if they kept a session out
    outcome: Outcome
    reason: str
    sessions: list[str]


class SeenRecord(NamedTuple):
    stamp: str
    root: str = ""  # its project's
    head: str = ""  # the commit at which it was checked
    at_risk: bool = False


class Memory:
    """Use it under the indexer's lock."""

    def __init__(self) -> None:
        self._path = cache_folder("indexer") / "seen.json"
        try:
            self._saved = self._path.read_bytes()
            content = json.loads(self._saved)
            self.files = {path: SeenFile(*seen) for path, seen in content["files"].items()}
            self.records = {session: SeenRecord(*seen) for session, seen in content["records"].items()}
            self.level: str = content["level"]  # how the store looked when the index was last found sound and current
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            self._saved, self.files, self.records, self.level = b"", {}, {}, ""

    def save(self) -> None:
        content = json.dumps({"files": self.files, "records": self.records, "level": self.level}).encode()
        if content != self._saved:
            with suppress(StoreError):  # the next run is slower, not wrong
                write_atomically(self._path, content, sync=False)
                self._saved = content
