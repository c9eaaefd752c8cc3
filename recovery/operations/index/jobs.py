"""What a worker can be asked to do."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from recovery import transcripts
from recovery.core.errors import ForgottenError, TranscriptError
from recovery.core.locks import locked
from recovery.core.options import Options
from recovery.operations.index.exclusion import is_excluded
from recovery.operations.index.sources import Source
from recovery.operations.index.summary import Outcome
from recovery.search.index.session_rows import SessionRows, prepare
from recovery.stages.check import assess
from recovery.stages.pieces import set_apart
from recovery.stages.read import open_found, open_session
from recovery.store import records
from recovery.transcripts.discovery import Found
from recovery.transcripts.discovery.listing import sessions_in
from recovery.transcripts.session import Session
from recovery.workspace.folder import Workspace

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
        result.outcome, result.reason = "skipped" if harmless else "failed", str(error)
        return result
    if result.changed:
        result.outcome, result.reason = "indexed", lack and f"Indexed in part: {lack}."
    elif result.sessions and not skip.startswith("a copy"):
        result.outcome = "unchanged"
    else:
        result.reason = skip
    return result


def recheck(task: tuple[str, float]) -> bool:
    """Check a stored session against its project as it is now. False if that cannot or need not be done."""
    session, threshold = task
    record = records.load(session)
    if not record or not (project := record.report.project) or is_excluded(*record.report.folders):
        return False
    workspace = _workspace(None, project.root)
    if not workspace or workspace.project.key != project.key:
        return False
    records.save(assess(record, workspace, threshold))
    return True


def make_rows(session: str) -> SessionRows:
    return prepare(session)


def _store(session: Session, found: Found | None, source: Source, options: Options, result: Stored) -> str:
    """Returns the reason, if the session is not stored from this file."""
    if is_excluded(session.cwd, found.head.cwd if found else "", str(options.workspace or source.project or "")):
        result.excluded = True
        return "its project is excluded"
    opened = open_found(found, session, source.project) if found else open_session(session)
    stored = records.load(session.id)
    record = records.merge(stored, opened.record)
    if stored and _is_copy(opened.record, stored, record) and not options.workspace:
        result.sessions.append(session.id)
        return f"a copy of {stored.report.session.transcript}"
    workspace = _workspace(options.workspace, *record.report.folders, opened.folder)
    try:
        standing = records.save(assess(record, workspace, options.threshold))
    except ForgottenError:
        return "it was forgotten"
    result.sessions.append(session.id)
    if standing != stored:
        result.changed.append(session.id)
    # For a session that is indexed already, the parent has the vectors of all but the new text.
    if not stored and len(result.prepared) < _PREPARED_A_FILE:
        result.prepared.append(prepare(session.id))
    return ""


def _is_copy(fresh: records.Record, stored: records.Record, merged: records.Record) -> bool:
    """Another file that adds nothing. If the first is gone, the session has moved, and its record follows."""
    original = stored.report.session.transcript
    if original == fresh.report.session.transcript or merged.turns != stored.turns:
        return False
    return merged.turns is not fresh.turns or Path(original).exists()


def _is_empty(path: Path) -> bool:
    try:
        return path.stat().st_size == 0
    except OSError:
        return False


@lru_cache(maxsize=4)
def _workspace(named: Path | None, *known: str) -> Workspace | None:
    """A worker lives for one run, so it asks git about a project once."""
    return Workspace.locate(named, *known)
