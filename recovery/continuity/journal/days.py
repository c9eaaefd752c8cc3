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
from recovery.memory.logbook import RULES
from recovery.memory.projects.identity import project_key

SPANS = (30, 90)
CANDIDATES_A_DAY = 2
OPEN_CANDIDATES = 3
_CANDIDATE_SCORE, _OPEN_CANDIDATE_SCORE = 0.65, 0.5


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
        """Every trusted one, then the latest few candidates."""
        left = [thread for thread in self.threads if not thread.closed]
        candidates = [each for each in left if not each.line.trusted and _worth_showing(each.line)]
        return [thread for thread in left if thread.line.trusted] + candidates[-OPEN_CANDIDATES:]

    @property
    def closed(self) -> list[Thread]:
        return [thread for thread in self.threads if thread.closed and thread.line.trusted]


def journal(folder: str | PathLike[str] = ".", *, today: date | None = None) -> Journal:
    """The journal of the project around `folder`. It calls no model, and writes nothing there."""
    folder = Path(folder).resolve()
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
    """It looks at one day alone, so that nothing later changes that day's page."""
    best = ranked(lines)
    candidates = [line for line in best if not line.trusted and _worth_showing(line)]
    return [line for line in best if line.trusted] + candidates[:CANDIDATES_A_DAY]


def _worth_showing(line: JournalLine) -> bool:
    return not line.routine and line.weight >= (_OPEN_CANDIDATE_SCORE if line.raises else _CANDIDATE_SCORE)


def _narrative(lines: list[JournalLine], span: int, end: str) -> Narrative:
    start = (date.fromisoformat(end) - timedelta(days=span - 1)).isoformat()
    points = (line for line in lines if line.kind in RULES and line.trusted and line.day >= start)
    standing = ranked(line for line in points if not (line.replaced or line.raises or line.pending or line.routine))
    return Narrative(span, start, end, sorted(standing, key=lambda line: (line.weight, line.time), reverse=True))
