"""The handoffs that `close` and `resume` save. Boot imports this, so it imports next to nothing.

A file's first line names its session, if it has one, and the tombstones that were in force when it was written.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from recovery.core.files import delete, write_atomically
from recovery.core.home import handoffs_folder, home_path
from recovery.core.ids import digest
from recovery.core.locks import locked

_RECENT_FILES = 20
_RESUMED = "resume_"
_HEADER = re.compile(rb"<!-- session: (\w*); after: ([\w ]*) -->")


def save(project: str, session: str, text: str, tombstones: Iterable[str]) -> Path:
    """Never over another handoff: the second of a minute ends in _2."""
    stem = f"session_{datetime.now().astimezone():%Y%m%d_%H%M}"
    with locked("handoffs"):
        path = _free_path(project, stem)
        write_atomically(path, _content(session, text, tombstones))
    return path


def save_for_resume(session: str, texts: Mapping[str, tuple[str, str]], tombstones: Collection[str]) -> dict[str, Path]:
    """Make `texts` all that is in a folder of the session's own, which an agent is let into.

    By file name, each is the session whose words it holds, and the text.
    """
    with locked("handoffs"):
        folder = handoffs_folder(_RESUMED + session)
        for earlier in list(folder.iterdir()):
            if earlier.name not in texts:
                delete(earlier)
        for name, (about, text) in texts.items():
            write_atomically(folder / name, _content(about, text, tombstones))
    return {name: folder / name for name in texts}


def _content(session: str, text: str, tombstones: Iterable[str]) -> bytes:
    return f"<!-- session: {session}; after: {' '.join(tombstones)} -->\n{text}\n".encode(errors="replace")


def move(former: str, project: str) -> None:
    if paths := sorted((home_path() / "handoffs" / former).glob("session_*.md"), key=_order):
        with locked("handoffs"):
            for path in paths:
                with suppress(OSError):  # another process moved it first
                    path.rename(_free_path(project, "_".join(path.stem.split("_")[:3])))


def id_of(path: str | Path) -> str:
    """For dismissing a handoff that has no session."""
    return digest("handoff", Path(path).name)


def _free_path(project: str, stem: str) -> Path:
    folder = handoffs_folder(project)
    names = (f"{stem}.md" if number == 1 else f"{stem}_{number}.md" for number in count(1))
    return next(folder / name for name in names if not (folder / name).exists())


def recent(project: str) -> dict[str, Path]:
    """The latest handoff of each session that was closed lately; under "", the latest that has no session."""
    paths = sorted((home_path() / "handoffs" / project).glob("session_*.md"), key=_order)
    return {_header(path)[0]: path for path in paths[-_RECENT_FILES:]}


def forget(tombstone: str, project: str, sessions: Collection[str]) -> None:
    """Delete the handoffs from before a tombstone that may hold its words: those of `sessions`, and the briefs."""
    with locked("handoffs"):
        for path in list(home_path().glob("handoffs/*/*")):
            session, after = _header(path)
            affected = session in sessions if session else project in ("", path.parent.name)
            if affected and tombstone not in after:
                delete(path)


def forget_project(project: str) -> None:
    with locked("handoffs"):
        for folder in list(home_path().glob("handoffs/*")):
            if folder.name == project:
                delete(folder)


def forget_resumed(session: str) -> None:
    """Delete its folder, and its handoff in the folders of the sessions that went on from it."""
    forget_project(_RESUMED + session)
    with locked("handoffs"):
        for path in list(home_path().glob(f"handoffs/{_RESUMED}*/*")):
            if _header(path)[0] == session:
                delete(path)


def _order(path: Path) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", path.stem)]


def _header(path: Path) -> tuple[str, list[str]]:
    try:
        with path.open("rb") as file:
            found = _HEADER.match(file.readline())
    except OSError:
        found = None
    return (found[1].decode(), found[2].decode().split()) if found else ("", [])
