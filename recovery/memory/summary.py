"""What the database keeps of one record."""

from bisect import bisect_left
from dataclasses import asdict
from itertools import accumulate
from typing import cast

from extractors.schema import Item
from recovery.core.labels import with_jumps
from recovery.memory.points import Point, SessionFacts
from recovery.store.record import Record
from recovery.transcripts.paths import relative
from recovery.transcripts.times import believable

NEAR_FILES = 6
_EDITS_EACH_WAY = 40
# Closeness falls with each other file edited in between, and each time that the user spoke.
_PER_FILE, _PER_REQUEST = 0.85, 0.7
_MIN_CLOSENESS = 0.1


def summarise(record: Record) -> tuple[SessionFacts, list[Point]]:
    report = record.report
    session, state = report.session, report.state
    facts = SessionFacts(
        id=session.id,
        native_id=session.native_id,
        agent=session.agent,
        transcript=session.transcript,
        title=session.title,
        goal=state.goal,
        branch=session.branch,
        started=believable(session.started),
        ended=believable(session.ended),
        ending=session.ending,
        ending_detail=session.ending_detail,
        verdict=report.verdict,
        at_risk=sum(item.at_risk for item in report.items),
        excerpts_at_risk=sum(item.at_risk and not item.trusted for item in report.items),
        todos=[asdict(todo) for todo in state.todos],
        done=state.done,
        last_request=state.wanted,
        step=state.step,
        failing=state.blockers[-1] if state.blockers else "",
        files_touched=state.files_touched,
    )
    timeline = _Timeline(record)
    return facts, [_point(item, record, timeline) for item in report.points]


def _point(item: Item, record: Record, timeline: "_Timeline") -> Point:
    session, turn = record.report.session, timeline.turn_of(item)
    said = record.turns[turn].time if record.turns else ""
    fields = item.model_dump(mode="json", exclude={"workspace": {"passage", "doubt"}})
    fields |= {
        "evidence": fields["evidence"][:1],
        "said": [] if item.trusted else [said.model_dump() | {"later": at} for said, at in with_jumps(item)],
        "files": [relative(file, session.cwd) for file in item.files],
        "review": item.review,
        "date": believable(item.date or session.ended[:10]),
        "session": session.id,
        "transcript": session.transcript,
        "branch": session.branch,
        "time": believable(said or session.ended),
        "near": timeline.edited_around(turn),
        "before": item.before,
        "questions": item.questions,
        "settled": all(item is not listed for listed in record.report.items),
        "spans": [[each.file or "", each.line, each.offset, len(each.quote)] for each in item.evidence],
        "superseded_by": None,
        "disputed_by": None,
        "repeats": 0,
    }
    return cast(Point, fields)


class _Timeline:
    def __init__(self, record: Record) -> None:
        self._turns = record.turns
        self._requests = list(accumulate(turn.role == "user" for turn in record.turns))
        self._edits = [
            (number, relative(file, record.report.session.cwd))
            for number, turn in enumerate(record.turns)
            if turn.tool and turn.tool.action == "edit" and not turn.abandoned
            for file in turn.tool.files
            if "/.claude/" not in file  # the agent's own plans and notes
        ]

    def turn_of(self, item: Item) -> int:
        source = item.evidence[0]
        file = source.file or ""
        return max(
            (n for n, turn in enumerate(self._turns) if turn.line <= source.line and turn.file == file), default=0
        )

    def edited_around(self, turn: int) -> dict[str, float]:
        split = bisect_left(self._edits, (turn, ""))
        near: dict[str, float] = {}
        for side in (self._edits[:split][::-1], self._edits[split:]):
            passed: set[str] = set()
            for number, file in side[:_EDITS_EACH_WAY]:
                requests = abs(self._requests[number] - self._requests[turn])
                closeness = _PER_FILE ** len(passed - {file}) * _PER_REQUEST**requests
                near[file] = max(near.get(file, 0.0), round(closeness, 2))
                passed.add(file)
        closest = sorted(near, key=lambda file: -near[file])[:NEAR_FILES]
        return {file: near[file] for file in closest if near[file] >= _MIN_CLOSENESS}
