"""The session behind a path or an id, whether it is on disk, in the store or both."""

import re
from contextlib import suppress
from pathlib import Path

from recovery import transcripts
from recovery.core.errors import AmbiguousIdError, NotFoundError, StoreError, TranscriptError
from recovery.core.text import listing
from recovery.memory.lookup import find_stored
from recovery.memory.projects.sessions import project_sessions
from recovery.operations.opening.without_transcript import from_store, stored_reports, what_git_tells
from recovery.stages.pieces import set_apart
from recovery.stages.read import Opened, open_file, open_found, open_session
from recovery.store.records import Record
from recovery.transcripts.discovery import Found, all_sessions
from recovery.transcripts.discovery.agents import PROJECT
from recovery.transcripts.discovery.listing import without_copies
from recovery.transcripts.discovery.scope import Scope, is_gone

STDIN = Path("-")
_ID = re.compile(r"[\w-]{4,}")


def open_named(name: Path, session: str | None, project: Path) -> Opened:
    if name == STDIN or _is_there(name):
        return open_file(name, session)
    if _ID.fullmatch(str(name)):
        return _open_id(str(name), project)
    path = str(name.absolute())
    for report in stored_reports():
        info = report.session
        if info.transcript == path and (info.id.startswith(session or "") or info.native_id.startswith(session or "")):
            return _open_id(info.id, project)
    raise TranscriptError(f"{name} does not exist, and was never recovered. {what_git_tells(project)} Check the path.")


def _is_there(path: Path) -> bool:
    try:
        path.stat()
    except OSError as error:
        return not isinstance(error, FileNotFoundError)  # reading it explains any other trouble
    return True


def _open_id(wanted: str, project: Path) -> Opened:
    on_disk = list(all_sessions(Scope(project).folders))
    fits = [found for found in on_disk if found.head.native_id == wanted] or [
        found for found in on_disk if found.head.native_id.startswith(wanted) or found.id.startswith(wanted)
    ]
    try:
        stored = find_stored(wanted)[0]
    except (NotFoundError, StoreError) as error:
        if fits:
            stored = None
        elif opened := _open_in_project_files(wanted, on_disk):
            return opened
        elif isinstance(error, AmbiguousIdError):
            raise
        else:
            raise NotFoundError(f"{error} No agent's transcript has it either. {what_git_tells(project)}") from None
    if stored and stored.report.doc:
        raise NotFoundError(f"{wanted} is an imported doc, not a session. `recover show {stored.id}` prints it.")
    ids = {found.head.native_id: found.id for found in without_copies(fits)}
    if stored:
        ids[stored.report.session.native_id] = stored.id
    if len(ids) > 1:
        names = listing(sorted(ids.values()), 70)
        raise NotFoundError(f"{wanted!r} fits {len(ids)} sessions ({names}). Give more of the one that you mean.")
    # By the agent's id rather than the stored path: agents archive and compress their files.
    for found in without_copies(found for found in on_disk if found.head.native_id in ids):
        try:
            opened = _open(found, project)
            if not stored or opened.record.id == stored.id:  # else it is another piece of that session
                return opened
        except TranscriptError:
            if not stored:
                raise
    assert stored
    return _open_stored(stored)


def _open(found: Found, project: Path) -> Opened:
    session = transcripts.read(found.file.path, found.selector)
    ours = (not session.cwd or is_gone(session.cwd)) and found in project_sessions(project)
    return open_found(found, session, project if ours else None)


def _open_stored(stored: Record) -> Opened:
    info = stored.report.session
    with suppress(TranscriptError):
        if Path(info.transcript).is_file():
            for session in transcripts.read_all(Path(info.transcript)):
                if stored.id in (session.id, set_apart(session).id):
                    return open_session(session)
    return from_store(stored)


def _open_in_project_files(wanted: str, on_disk: list[Found]) -> Opened | None:
    """The heads of aider's and SpecStory's files do not give our ids."""
    for found in on_disk:
        if PROJECT in found.file.location.root:
            with suppress(TranscriptError):
                return open_found(found, transcripts.read(found.file.path, wanted), None)
    return None
