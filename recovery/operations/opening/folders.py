"""The sessions of a project, or in a folder of transcripts."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from recovery import transcripts
from recovery.core.errors import NotFoundError, TranscriptError, UsageError
from recovery.core.labels import short
from recovery.core.options import Options
from recovery.memory.projects.identity import project_at
from recovery.memory.projects.sessions import project_sessions, sessions_run_in
from recovery.operations.opening.without_transcript import stored_reports, what_git_tells
from recovery.stages.read import Opened, note_on_others, open_file, open_found, open_session
from recovery.transcripts.discovery import Found, all_sessions
from recovery.transcripts.discovery.crashed import Candidate, likeliest
from recovery.transcripts.discovery.folder import TRANSCRIPT_SUFFIXES, files_under
from recovery.transcripts.discovery.listing import without_copies
from recovery.transcripts.discovery.reading import SessionReader

OnProblem = Callable[[Path, TranscriptError], None]


def open_likeliest(project: Path, warn: Callable[[str], None], calling: Collection[str] = ()) -> list[Opened]:
    """The session that most likely just died, then any that come close."""
    sessions = _sessions_of(project)
    if candidates := likeliest(sessions, warn, calling):
        return [_open_candidate(candidate, project) for candidate in candidates]
    raise _none_found(project, besides=bool(sessions))


def open_paths(
    paths: Sequence[Path], on_problem: OnProblem, options: Options, *, every_session: bool
) -> Iterator[Opened]:
    """The sessions of files and folders; with no paths, the project's. One bad file does not stop the rest."""
    for path in paths or [options.workspace or Path.cwd()]:
        try:
            if not paths:
                yield from _open_project(path, on_problem)
            elif path.is_dir():
                yield from _open_folder(path, on_problem)
            elif every_session:
                yield from _open_every_session(path)
            else:
                yield open_file(path, options.session)
        except TranscriptError as error:
            on_problem(path, error)


def open_everything(on_problem: OnProblem) -> Iterator[Opened]:
    """The sessions of every agent and every project on this machine."""
    if not (sessions := without_copies(all_sessions([Path.cwd()]))):
        raise NotFoundError("No agent's session was found on this machine. `recover doctor` shows where it looked.")
    return _open_all(sessions, None, on_problem)


def _open_project(project: Path, on_problem: OnProblem) -> Iterator[Opened]:
    """Every session of the project, newest first."""
    if not (sessions := _sessions_of(project)):
        raise _none_found(project, besides=False)
    return _open_all(sessions, project, on_problem)


def _open_folder(folder: Path, on_problem: OnProblem) -> Iterator[Opened]:
    """The sessions that ran in the folder; if none did, those whose transcripts are in it."""
    sessions = sessions_run_in(folder)
    empty = True
    for opened in _open_all(sessions, folder, on_problem) if sessions else _open_files(folder, on_problem):
        empty = False
        yield opened
    if empty:
        raise TranscriptError(
            f"No session ran in {folder}, and it holds no transcript. `recover doctor` shows where they are."
        )


def _open_every_session(path: Path) -> Iterator[Opened]:
    return map(open_session, transcripts.read_all(path))


def _sessions_of(project: Path) -> list[Found]:
    if not project.is_dir():
        raise UsageError(f"{project} is not a folder. Give --workspace the folder that the session worked in.")
    return project_sessions(project)


def _open_candidate(candidate: Candidate, project: Path) -> Opened:
    opened = open_found(candidate.found, candidate.session, project)
    if not candidate.found.head.native_id:  # then the file may hold several, as aider's does
        opened.notes += note_on_others([session.id for session in transcripts.read_all(candidate.found.file.path)])
    return opened


def _open_all(sessions: list[Found], project: Path | None, on_problem: OnProblem) -> Iterator[Opened]:
    reader = SessionReader(sessions)
    for found in sessions:
        path = found.file.path
        try:
            for session in [reader.read(found)] if found.selector else transcripts.read_all(path):
                yield open_found(found, session, project)
        except TranscriptError as error:
            on_problem(path, error)


def _open_files(folder: Path, on_problem: OnProblem) -> Iterator[Opened]:
    for path in files_under(folder):
        try:
            yield from _open_every_session(path)
        except TranscriptError as error:
            if path.suffix in TRANSCRIPT_SUFFIXES:
                on_problem(path, error)


def _none_found(folder: Path, *, besides: bool) -> NotFoundError:
    project = project_at(folder)
    others = ", apart from the one that is calling and any that are empty" if besides else ""
    step = (
        "Run recover in the folder where the agent worked, or pass the transcript; `recover doctor` shows where it "
        "looked. If recover is new here, start with `recover setup`."
    )
    for report in stored_reports():
        if report.project and report.project.key == project.key:
            step = f"The latest stored one opens with `recover {short(report.session.id)}`."
            break
    return NotFoundError(f"No session of {project.name} was found{others}. {what_git_tells(folder)} {step}")
