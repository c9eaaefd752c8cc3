"""A project's history by day, what is still open, and what its last 30 and 90 days came to."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from recovery.continuity.journal.lines import JournalLine, gather
from recovery.continuity.journal.threads import Thread, threads
from recovery.core.errors import UsageError
from recovery.core.files import resolved
from recovery.memory.logbook import RULES
from recovery.memory.projects.identity import project_key

SPANS = (30, 90)
EXCERPTS_A_DAY = 5
LEFT_TODOS = 3  # of sessions that died
_EXCERPT_SCORE = 0.5


class Sentence(NamedTuple):
    text: str
    ids: list[str]


class Narrative(NamedTuple):
    days: int
    start: str
    end: str  # the last day with any activity
    lines: list[JournalLine]  # the trusted points that still stand, most important first
    told: tuple[tuple[Sentence, ...], ...] = ()  # a model's paragraphs
    model: str = ""


class Journal(NamedTuple):
    today: str
    days: dict[str, list[JournalLine]]  # oldest first; a day's most important lines first
    threads: list[Thread]  # oldest first
    narratives: list[Narrative]

    @property
    def open(self) -> list[Thread]:
        """Every trusted one, then the latest few todos that dead sessions left."""
        left = [thread for thread in self.threads if not thread.closed]
        todos = [thread for thread in left if not thread.line.trusted]
        return [thread for thread in left if thread.line.trusted] + todos[-LEFT_TODOS:]

    @property
    def closed(self) -> list[Thread]:
        return [thread for thread in self.threads if thread.closed and thread.line.trusted]


def journal(folder: str | PathLike[str] = ".", *, today: date | None = None) -> Journal:
    """The journal of the project around `folder`. It calls no model, and writes nothing there."""
    folder = resolved(Path(folder))
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder. Name the folder of a project.")
    today = today or datetime.now(UTC).date()
    lines = gather(project_key(folder))
    days = {day: kept for day, each in groupby(lines, lambda line: line.day) if (kept := _selected(each))}
    narratives = [_narrative(lines, span, max(days)) for span in SPANS] if days else []
    return Journal(today.isoformat(), days, threads(lines, today), narratives)


def ranked(lines: Iterable[JournalLine]) -> list[JournalLine]:
    """Most important first, and each wording once."""
    chosen: dict[tuple[str, str], JournalLine] = {}
    for line in sorted(lines, key=lambda line: (not line.trusted, -line.weight, line.time)):
        chosen.setdefault((line.kind, " ".join(line.text.casefold().split())), line)
    return list(chosen.values())


def _selected(lines: Iterable[JournalLine]) -> list[JournalLine]:
    """It looks at one day alone, so that nothing later changes what that day's page lists."""
    best = ranked(lines)
    todos = [line for line in best if not line.trusted and not line.said][:LEFT_TODOS]
    excerpts = [line for line in best if line.said and not line.routine and line.weight >= _EXCERPT_SCORE]
    as_said = sorted(excerpts[:EXCERPTS_A_DAY], key=lambda line: line.time)
    return [line for line in best if line.trusted] + todos + as_said


def _narrative(lines: list[JournalLine], span: int, end: str) -> Narrative:
    start = (date.fromisoformat(end) - timedelta(days=span - 1)).isoformat()
    points = (line for line in lines if line.kind in RULES and line.trusted and line.day >= start)
    standing = ranked(line for line in points if not (line.replaced or line.raises or line.pending or line.routine))
    return Narrative(span, start, end, sorted(standing, key=lambda line: (line.weight, line.time), reverse=True))
