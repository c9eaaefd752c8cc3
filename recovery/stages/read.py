"""A session that has been read and inspected."""

from dataclasses import dataclass, field
from pathlib import Path

from recovery import transcripts
from recovery.core.labels import short
from recovery.stages.inspect import inspect
from recovery.stages.pieces import set_apart
from recovery.store.records import Record
from recovery.store.report import Report
from recovery.transcripts.discovery import Found
from recovery.transcripts.discovery.notes import file_notes
from recovery.transcripts.discovery.scope import Scope, is_gone
from recovery.transcripts.session import Session


@dataclass(slots=True)
class Opened:
    record: Record
    notes: list[str] = field(default_factory=list)  # for this run's report, not for the store
    folder: str = ""  # the workspace, if the transcript names none that is still there
    selector: str = ""  # what `--session` takes to pick it from its file

    def noted(self, report: Report) -> Report:
        return report.model_copy(update={"notes": self.notes + report.notes})


def open_session(session: Session) -> Opened:
    selector = short(session.id)  # a piece of a session gets another id, which its file does not know
    return Opened(inspect(set_apart(session)), file_notes(session), selector=selector)


def open_file(path: Path, wanted: str | None) -> Opened:
    if wanted:
        return open_session(transcripts.read(path, wanted))
    ids = []
    for session in transcripts.read_all(path):
        ids.append(session.id)
    opened = open_session(session)
    opened.notes += note_on_others(ids)
    return opened


def note_on_others(ids: list[str]) -> list[str]:
    """For the last of a file's sessions."""
    if len(ids) < 2:
        return []
    return [
        f"This is the latest of {len(ids)} sessions in the file. Pick another with --session ID; before it came "
        f"{', '.join(map(short, ids[-2:-7:-1]))}. `recover triage FILE --every-session` lists them."
    ]


def open_found(found: Found, session: Session, project: Path | None) -> Opened:
    """A discovered session, which is known to be `project`'s if that is given."""
    opened = open_session(session)
    cwd = session.cwd or found.head.cwd
    if cwd and not is_gone(cwd):
        opened.folder = cwd
    elif project:
        opened.folder = str(Scope(project).root)
        if cwd:
            opened.notes.append(f"It ran in {cwd}, which is gone. It is taken for a session of {opened.folder}.")
    return opened
