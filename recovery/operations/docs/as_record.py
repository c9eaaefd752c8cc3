"""A doc as a record, so that it is shown, forgotten, exported and indexed as any other."""

from datetime import UTC, datetime
from pathlib import Path

from extractors.turns import Turn
from recovery.core.encoding import encodable
from recovery.core.ids import digest, session_id
from recovery.core.redaction import redact
from recovery.operations.docs.classify import classify, headings_of
from recovery.store import records, tombstones
from recovery.store.doc import DocInfo
from recovery.store.record import Record
from recovery.store.report import Report, SessionInfo, State
from recovery.workspace.project import Project


def record_of(path: Path, text: str, project: Project) -> Record:
    inside = path.is_relative_to(project.root)
    place = (path.relative_to(project.root) if inside else path).as_posix()
    text, name = redact(text), _storable(place)
    article_type, context_type = classify(name if inside else _storable(path.name), text)
    now = datetime.now(UTC).isoformat(timespec="microseconds")
    session = SessionInfo(
        id=_id(project, place),
        native_id=f"doc:{name}",
        transcript=_storable(str(path)),
        format="doc",
        agent="doc",
        title=next(iter(headings_of(text)), name),
        ended=now,
        turns=1,
        ending="finished",
        ending_detail="",
        recoverability="clean_close",
    )
    doc = DocInfo(article_type=article_type, context_type=context_type, time=now)
    report = Report(
        session=session, project=project, verdict="discard", reason="an imported doc", state=State(), items=[], doc=doc
    )
    return Record(report, [Turn(1, "plan", text, multiline=True)])


def _id(project: Project, place: str) -> str:
    """The same in any clone. A doc that was imported before the project's first commit keeps the id that it got."""
    early, settled = (session_id("doc", f"{key}/{place}") for key in (digest("project", project.root), project.key))
    return early if early in tombstones.in_force().sessions or records.load_report(early) else settled


def _storable(name: str) -> str:
    return redact(encodable(name))
