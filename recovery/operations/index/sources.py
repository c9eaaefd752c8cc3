"""The files that a run is to look at."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from recovery.core.ids import digest
from recovery.memory.projects.sessions import sessions_run_in
from recovery.stages.reader_version import reader_version
from recovery.transcripts.discovery import TranscriptFile, all_transcripts
from recovery.transcripts.discovery.folder import TRANSCRIPT_SUFFIXES, files_under


class Source(NamedTuple):
    path: str
    discovered: TranscriptFile | None = None  # if it is where an agent keeps it
    project: Path | None = None  # if its sessions are known to be this project's
    only: tuple[str, ...] = ()  # the native ids to take from a database; empty for all
    named: bool = False  # by the user, as this very file
    doubtful: bool = False  # it may well be no transcript at all

    def stamp(self) -> tuple[str, int]:
        """A value that changes when the file, one that is read with it, or the reader does; and the file's size."""
        names = [self.path]
        stem, suffix = os.path.splitext(self.path)  # noqa: PTH122
        if suffix in (".db", ".vscdb"):
            names.append(f"{self.path}-wal")
        else:
            subagents = os.walk(f"{stem}{os.sep}subagents")  # a workflow's are in folders of their own
            names += sorted(f"{folder}{os.sep}{name}" for folder, _, files in subagents for name in files)
        seen = []
        for name in names:
            with suppress(OSError):
                status = os.stat(name)  # noqa: PTH116
                # Merely opening a database can make or touch an empty log.
                if status.st_size or name == self.path:
                    seen.append((status.st_size, status.st_mtime_ns, status.st_mode))
        return digest(reader_version(), *seen, *self.only), seen[0][0] if seen else 0


def on_this_machine(projects: Iterable[Path]) -> Iterator[Source]:
    return (Source(file.name, file) for file in all_transcripts(projects))


def at(path: Path) -> Iterator[Source]:
    """The file; or the sessions that ran in the folder, and if none did, the transcripts in it."""
    path = Path(os.path.abspath(path))  # noqa: PTH100 - drops "..", and keeps links
    if not os.path.isdir(path):  # noqa: PTH112 - never raises
        yield Source(str(path), named=True)
    elif sessions := sessions_run_in(path):
        wanted: dict[TranscriptFile, list[str]] = {}
        for found in sessions:
            wanted.setdefault(found.file, []).extend(filter(None, [found.selector]))
        yield from (Source(file.name, file, path, tuple(sorted(only))) for file, only in wanted.items())
    else:
        yield from (Source(str(file), doubtful=file.suffix not in TRANSCRIPT_SUFFIXES) for file in files_under(path))
