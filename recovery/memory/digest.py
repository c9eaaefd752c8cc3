"""What boot and the hooks know of a project, without opening a record. It imports next to nothing.

With `fresh=False` a reader never waits or rebuilds: it takes the digest as it was last left, or finds nothing.
"""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from recovery.core.files import stamp
from recovery.core.home import cache_folder, records_folder
from recovery.core.ids import digest
from recovery.memory.digest_file import DigestFile, Hot, Point, SessionFacts
from recovery.store import log

# Raise this when the file's shape, or a rule that fills it, changes.
DIGEST_VERSION = 1

_Answer = TypeVar("_Answer")


def hot(project: str, *, fresh: bool = True) -> Hot:
    """The part that stays small however many sessions there are."""
    empty = Hot(session_count=0, item_count=0, sessions=[], items=[])
    return _read(project, fresh, lambda file: file.section("hot"), empty)


def sessions(project: str, *, fresh: bool = True) -> list[SessionFacts]:
    """Every session, newest first."""
    return _read(project, fresh, lambda file: file.section("sessions"), [])


def items(project: str, *, fresh: bool = True, trusted_only: bool = False) -> list[Point]:
    """Every item, newest session first, with corrections applied."""
    return _read(project, fresh, lambda file: file.items(trusted_only=trusted_only), [])


def successors(project: str | None, *, fresh: bool = True) -> dict[str, str]:
    """For each item that was replaced or answered, the id of the one that did it. None is every project."""
    if project is not None:
        return _read(project, fresh, lambda file: file.section("successors"), {})
    if fresh:
        refresh()
    return {old: new for key in read_state()["projects"] for old, new in successors(key, fresh=False).items()}


def items_at(
    project: str, places: Mapping[str, float], wanted: Callable[[Point], bool], limit: int, *, fresh: bool = True
) -> list[tuple[Point, float]]:
    """The standing items that weigh most at these weighted places, heaviest first."""
    return _read(project, fresh, lambda file: file.items_at(places, wanted, limit), [])


def refresh() -> None:
    """Bring every digest level with the records and the log. Call it once after a run of saves, not after each."""
    state = read_state()
    intact = all(stamp(path_of(key)) == written for key, written in state["projects"].items())
    if not intact or state["signature"] != signature():
        from recovery.memory.digest_update import update

        update()


def folder() -> Path:
    return cache_folder(f"digest-{DIGEST_VERSION}")


def path_of(project: str) -> Path:
    return folder() / f"{digest(project)}.jsonl"


def read_state() -> dict[str, Any]:
    """The store's signature when the digests were last level, and the stamp of each one's file."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        state = json.loads((folder() / "state.json").read_bytes())
        return {"signature": state["signature"], "projects": dict(state["projects"])}
    return {"signature": "", "projects": {}}


def signature() -> str:
    """Changes when any record, or the log, does."""
    return digest(*sorted(_record_stamps().items()), *map(stamp, log.files()))


def session_stamps() -> dict[str, str]:
    """For each session, a value that changes when its record does, or a log entry names it."""
    named = defaultdict(list)
    for entry in log.entries():
        named[str(entry.fields.get("session"))].append(entry.id)
    return {session: digest(written, *named[session]) for session, written in _record_stamps().items()}


def _record_stamps() -> dict[str, str]:
    # Not `records.stamps`, which imports pydantic and makes a Path for each file.
    found = {}
    with os.scandir(records_folder()) as entries:
        for entry in entries:
            if entry.name.endswith(".jsonl"):
                with suppress(FileNotFoundError):
                    status = entry.stat()
                    found[entry.name.removesuffix(".jsonl")] = f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}"
    return found


def _read(project: str, fresh: bool, ask: Callable[[DigestFile], _Answer], nothing: _Answer) -> _Answer:
    for _ in range(2 if fresh else 1):
        if fresh:
            refresh()
        try:
            with path_of(project).open("rb") as file:
                return ask(DigestFile(file))
        except FileNotFoundError:
            break
        except (OSError, ValueError, KeyError, TypeError):
            with suppress(OSError):
                path_of(project).unlink()  # so that the next refresh rebuilds it
    return nothing
