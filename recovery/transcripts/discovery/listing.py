"""The transcripts on this machine, and the sessions in them."""

import glob
import math
import os
import re
import stat
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from recovery.core.ids import session_id
from recovery.transcripts.discovery.agents import LOCATIONS, PROJECT, Location
from recovery.transcripts.discovery.heads import Head

ALWAYS_READ = 20  # listing the files can use up a deadline, and a few heads cost next to nothing
_SUBAGENT = re.compile(r"[/\\]subagents[/\\][^/\\]*$|[/\\]agent-\w+\.jsonl$")
_SUFFIXES = (".jsonl", ".json", ".zst", ".md", ".db")


class TranscriptFile(NamedTuple):
    location: Location
    name: str  # the absolute path; making thousands of Paths would cost more than finding the files
    modified: float
    size: int

    @property
    def path(self) -> Path:
        return Path(self.name)


class Found(NamedTuple):
    """A session, as far as the head of its file tells."""

    file: TranscriptFile
    head: Head

    @property
    def modified(self) -> float:
        return self.head.modified or self.file.modified

    @property
    def id(self) -> str:
        return session_id(self.file.location.agent, self.head.native_id) if self.head.native_id else ""

    @property
    def selector(self) -> str | None:
        """What `transcripts.read` needs to take this session from a file of many."""
        return self.head.native_id if self.head.modified else None


def all_transcripts(projects: Iterable[Path] = ()) -> list[TranscriptFile]:
    """Every agent's files, newest first, at one stat each. aider and SpecStory write inside `projects`."""
    projects = list(projects)
    files = [file for location in LOCATIONS for root in location.roots(projects) for file in files_in(location, root)]
    return sorted(files, key=lambda file: -file.modified)


def files_in(location: Location, root: Path) -> list[TranscriptFile]:
    """Without subagents' files, which are read with their parent's, and with one file of each set of twins."""
    names = {name for pattern in location.patterns for name in _matching(root, pattern)}
    kept: dict[str, TranscriptFile] = {}
    for name in sorted(names):
        converted = f"{name}l" in names or (name.endswith(".zst") and name[:-4] in names)
        if not converted and (file := _stat(location, name)):
            twin = re.search(location.twins, name) if location.twins else None
            key = twin[0] if twin else name
            # The larger, not the newer: resuming can leave a stub beside the real file.
            if key not in kept or file.size > kept[key].size:
                kept[key] = file
    return list(kept.values())


def all_sessions(projects: Iterable[Path] = (), deadline: float = math.inf) -> Iterator[Found]:
    """The sessions of the newest files first, until `time.monotonic()` reaches `deadline`."""
    for count, file in enumerate(all_transcripts(projects)):
        if count >= ALWAYS_READ and time.monotonic() >= deadline:
            return
        yield from sessions_in(file)


def sessions_in(file: TranscriptFile) -> list[Found]:
    return [Found(file, head) for head in file.location.heads(file.path)]


def without_copies(sessions: Iterable[Found]) -> list[Found]:
    """One file a session: the agent's own before a rendering of it, and then the largest."""
    ranked = sorted(sessions, key=lambda found: (PROJECT not in found.file.location.root, found.file.size))
    return list({found.head.native_id or found.file.name: found for found in ranked}.values())


def _matching(root: Path, pattern: str) -> list[str]:
    if not pattern:
        return [str(root)]
    if not os.path.isdir(root):  # noqa: PTH112 - never raises; most agents are not installed, and a pattern is slow to compile
        return []
    names = glob.iglob(glob.escape(str(root)) + os.sep + os.path.normpath(pattern), recursive=True)  # noqa: PTH207
    return [name for name in names if name.endswith(_SUFFIXES) and not ("agent" in name and _SUBAGENT.search(name))]


def _stat(location: Location, name: str) -> TranscriptFile | None:
    try:
        status = os.stat(name)  # noqa: PTH116
    except OSError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    # A database's latest writes are in its log.
    log = _stat(location, f"{name}-wal") if name.endswith((".db", ".vscdb", ".sqlite3")) else None
    return TranscriptFile(location, name, max(status.st_mtime, log.modified if log else 0), status.st_size)
