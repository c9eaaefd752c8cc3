"""When agents were asked to record their sessions. It lies outside cache/, so that deleting that resets no cap.

Each request takes a numbered file for its session and one for the day. Only one process can create a file, so hooks
that run at once keep to the caps without a lock.
"""

import os
import time
from pathlib import Path

from recovery.core.home import asked_folder
from recovery.core.ids import digest

SESSION_CAP = 3
DAY_CAP = 6


def places(session: str) -> list[int]:
    """The size that the session's transcript had at each request. One that was not written whole counts as 0."""
    files = (_session_file(session, number) for number in range(SESSION_CAP))
    sizes = [file.read_bytes() for file in files if file.exists()]
    return [int(size) if size.isdigit() else 0 for size in sizes]


def has_room(earlier: list[int]) -> bool:
    return len(earlier) < SESSION_CAP and not all(file.exists() for file in _day_files())


def claim(session: str, number: int, size: int) -> bool:
    """Count a session's request of this number. False if another hook has made it, or has used up the day."""
    if not _create(mark := _session_file(session, number), str(size)):
        return False
    if any(_create(file, "") for file in _day_files()):
        return True
    mark.unlink()
    return False


def _session_file(session: str, number: int) -> Path:
    return asked_folder() / f"session-{digest(session)}-{number}"


def _day_files() -> list[Path]:
    folder, day = asked_folder(), time.strftime("%Y-%m-%d")
    return [folder / f"day-{day}-{number}" for number in range(DAY_CAP)]


def _create(path: Path, content: str) -> bool:
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        return False
    with os.fdopen(descriptor, "wb") as file:
        file.write(content.encode())
    return True
