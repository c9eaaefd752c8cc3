"""What a worker can be asked to do."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from recovery import pipeline, transcripts
from recovery.core.errors import GitError, TranscriptError, UnreadableError
from recovery.core.locks import locked
from recovery.core.options import Options
from recovery.memory import write
from recovery.memory.projects.identity import project_key
from recovery.operations.index.exclusion import is_excluded
from recovery.operations.index.sources import Source
from recovery.search.index.session_rows import SessionRows, prepare
from recovery.stages.pieces import set_apart
from recovery.stages.read import Opened, open_found, open_session
from recovery.store import records
from recovery.transcripts.discovery import Found
from recovery.transcripts.discovery.listing import sessions_in
from recovery.transcripts.session import Session
from recovery.views.results.index import Outcome
from recovery.workspace.folder import Workspace
from recovery.workspace.risk import NOT_CHECKED

# A database may hold thousands of sessions. The rows of the rest are asked for one session at a time.
_PREPARED_A_FILE = 20


@dataclass(slots=True)
class Stored:
    """What became of one file."""

    outcome: Outcome = "skipped"
    reason: str = ""
    sessions: list[str] = field(default_factory=list)  # those of its sessions that the store holds
    changed: list[str] = field(default_factory=list)
    prepared: list[SessionRows] = field(default_factory=list)
    excluded: bool = False


def store_file(task: tuple[Source, Options]) -> Stored:
    source, options = task
    result, skip, lack = Stored(), "it holds no conversation", ""
    heads = {found.head.native_id: found for found in sessions_in(source.discovered)} if source.discovered else {}
    only = set(source.only)
    try:
        for session in transcripts.read_all(Path(source.path)):
            if only and session.native_id not in only:
                continue
            if session.turns:
                found = heads.get(session.native_id) or (next(iter(heads.values())) if len(heads) == 1 else None)
                with locked(
                    f"indexing-{session.id[:2]}", timeout=600
                ):  # another worker may have a copy or a piece of it
                    skip = _store(set_apart(session), found, source, options, result) or skip
                lack = lack or (session.missing if session.id in result.changed else "")
    except TranscriptError as error:
        harmless = not result.sessions and (source.doubtful or _is_empty(Path(source.path)))
        if isinstance(error, UnreadableError) and not harmless:
            raise  # not the file's fault, so it is tried again
        result.outcome, result.reason = "skipped" if harmless else "failed", str(error)
        return result
    if result.changed:
        result.outcome, result.reason = "indexed", f"Indexed in part: {lack}." if lack else result.reason
    elif result.sessions and not skip.startswith("a copy"):
        result.outcome = "unchanged"
    else:
        result.reason = skip
    return result


def recheck(task: tuple[str, Options]) -> bool:
    """Check a stored session against its project as it is now. False if that cannot or need not be done."""
    session, options = task
    record = records.load(session)
    if not record or not (project := record.report.project) or is_excluded(*record.report.folders):
        return False
    workspace = _workspace(None, project.root)
    return bool(
        workspace
        and project_key(workspace.root) == project.key
        and _run(Opened(record), replace(options, workspace=None))
    )


def place(task: tuple[str, Options]) -> bool:
    """Give a stored session to the project in `options.workspace`, and check it there. False if that is not allowed."""
    session, options = task
    record = records.load(session)
    if not record or is_excluded(str(options.workspace)) or not (saved := _run(Opened(record), options)):
        return False
    if not saved.record.report.project:
        raise GitError(_git_failure(saved.record))
    return True


def make_rows(session: str) -> SessionRows:
    return prepare(session, in_worker=True)


def _store(session: Session, found: Found | None, source: Source, options: Options, result: Stored) -> str:
    """Returns the reason, if the session is not stored from this file."""
    if is_excluded(session.cwd, found.head.cwd if found else "", str(options.workspace or source.project or "")):
        result.excluded = True
        return "its project is excluded"
    opened = open_found(found, session, source.project) if found else open_session(session)
    if not options.workspace and (original := _original_of(opened.record)):
        result.sessions.append(session.id)
        return f"a copy of {original}"
    if not (saved := _run(opened, options)):
        return "it was forgotten"
    result.sessions.append(session.id)
    if saved.changed:
        result.changed.append(session.id)
        result.reason = result.reason or _git_failure(saved.record)
    # For a session that is indexed already, the parent has the vectors of all but the new text.
    if not saved.before and len(result.prepared) < _PREPARED_A_FILE:
        result.prepared.append(prepare(session.id, in_worker=True))
    return ""


def _run(opened: Opened, options: Options) -> records.Saved | None:
    """None if the session was forgotten."""
    with write.batch(link=False):
        recorded = pipeline.run(opened, replace(options, write_back=None), locate=_workspace)
    if recorded.failure:
        raise recorded.failure
    return recorded.saved


def _git_failure(record: records.Record) -> str:
    return next((problem for problem in record.report.problems if problem.startswith(NOT_CHECKED)), "")


def _original_of(fresh: records.Record) -> str:
    """The other file of this session, if this one adds nothing to it. If that is gone, the session has moved."""
    report = records.load_report(fresh.id)
    if not report or (original := report.session.transcript) == fresh.report.session.transcript:
        return ""
    stored = records.load(fresh.id)
    merged = records.merge(stored, fresh)
    adds_nothing = stored and merged.turns == stored.turns
    return original if adds_nothing and (merged.turns is not fresh.turns or Path(original).exists()) else ""


def _is_empty(path: Path) -> bool:
    try:
        return path.stat().st_size == 0
    except OSError:
        return False


@lru_cache(maxsize=4)
def _workspace(named: Path | None, *known: str) -> Workspace | None:
    """A worker lives for one run, so it asks git about a project once."""
    return Workspace.locate(named, *known)
