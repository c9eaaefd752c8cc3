"""What a transcript says on its own, before the workspace is consulted."""

from extractors import offline
from extractors.schema import Extraction, Item
from extractors.turns import Turn
from recovery.core.ids import item_id
from recovery.stages.state import describe_state
from recovery.store.records import Record
from recovery.store.report import Report, SessionInfo
from recovery.transcripts.ending import judge_ending
from recovery.transcripts.redaction import redact_session
from recovery.transcripts.session import Ending, Recoverability, Session
from recovery.transcripts.times import believable


def inspect(session: Session) -> Record:
    """The session's ending, state and offline items. The verdict is still to come."""
    redact_session(session)
    ending, detail = judge_ending(session)
    for turn in session.turns:
        turn.time = believable(turn.time)
    times = [turn.time for turn in session.turns if turn.time]
    info = SessionInfo(
        id=session.id,
        native_id=session.native_id,
        transcript=session.transcript,
        format=session.format,
        agent=session.agent,
        title=session.title,
        cwd=session.cwd,
        branch=session.branch,
        parent_id=session.parent_id,
        started=min(times, default=""),
        ended=max(times, default=""),
        turns=len(session.turns),
        ending=ending,
        ending_detail=detail,
        recoverability="clean_close",
        damage=session.damage,
        unknown_types=dict(session.unknown_types),
        unread=session.unread,
        resume_command=session.resume_command,
    )
    report = Report(session=info, verdict="unsure", reason="not checked", state=describe_state(session), items=[])
    if session.missing:
        report.problems = [session.missing]
    return with_extraction(Record(report, session.turns), offline.extract(session.turns))


def with_extraction(record: Record, extraction: Extraction) -> Record:
    """The record with these items in place of its own. An extraction that failed takes nothing away."""
    report = record.report.model_copy(deep=True)
    settled = extraction.reading.settled if extraction.reading else []
    points = _identified([*extraction.items, *settled], report.session, record.turns)
    items = points[: len(extraction.items)]
    if extraction.problems:
        quoted = {(evidence.file, evidence.line) for item in items for evidence in item.evidence}
        items += [item for item in report.items if (item.evidence[0].file, item.evidence[0].line) not in quoted]
    else:
        report.extractor, report.doubts = extraction.extractor, extraction.doubts
        report.reading = extraction.reading and extraction.reading.model_copy(
            update={"settled": points[len(extraction.items) :]}
        )
    report.items = items
    report.problems = report.problems + extraction.problems
    report.complete = not report.problems
    report.session.recoverability = _recoverability(report.session.ending, items)
    return Record(report, record.turns, record.model_read_to if extraction.problems else 0)


def _identified(items: list[Item], session: SessionInfo, turns: list[Turn]) -> list[Item]:
    times = {(turn.file, turn.line): turn.time for turn in turns if turn.time}
    identified: dict[str, Item] = {}
    for item in items:
        first = item.evidence[0]
        offset = first.offset
        while (key := item_id(session.id, first.file, first.line, offset)) in identified:
            offset += 1  # two points made in one sentence
        time = times.get((first.file or "", first.line), session.ended)
        identified[key] = item.model_copy(update={"id": key, "date": time[:10]})
    return list(identified.values())


def _recoverability(ending: Ending, items: list[Item]) -> Recoverability:
    if ending != "interrupted":
        return "clean_close"
    return "hung_after_reasoning" if items else "hung_before_reasoning"
