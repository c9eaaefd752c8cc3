"""The sessions that an overview covers."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from recovery import opening, transcripts
from recovery.errors import NotFoundError, TranscriptError
from recovery.opening import Opened
from recovery.opening.folders import OnProblem
from recovery.opening.opened import open_found
from recovery.options import Options
from recovery.transcripts.discovery import all_sessions
from recovery.transcripts.discovery.listing import without_copies
from recovery.transcripts.discovery.reading import SessionReader


def named(paths: Sequence[Path], on_problem: OnProblem, options: Options, *, every_session: bool) -> Iterator[Opened]:
    """Those of files and folders; with no paths, the project's. One bad file does not stop the rest."""
    for path in paths or [options.workspace or Path.cwd()]:
        try:
            if not paths:
                yield from opening.open_project(path, on_problem)
            elif path.is_dir():
                yield from opening.open_folder(path, on_problem)
            elif every_session:
                yield from opening.open_every_session(path)
            else:
                yield opening.open_file(path, options.session)
        except TranscriptError as error:
            on_problem(path, error)


def everywhere(on_problem: OnProblem) -> Iterator[Opened]:
    """Those of every agent and every project on this machine."""
    if not (sessions := without_copies(all_sessions([Path.cwd()]))):
        raise NotFoundError("No agent's session was found on this machine. `recover doctor` shows where it looked.")
    reader = SessionReader(sessions)
    for found in sessions:
        try:
            for session in [reader.read(found)] if found.selector else transcripts.read_all(found.file.path):
                yield open_found(found, session, None)
        except TranscriptError as error:
            on_problem(found.file.path, error)
