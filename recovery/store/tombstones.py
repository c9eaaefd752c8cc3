"""What must stay forgotten. A tombstone is a log entry that holds ids and positions, and none of the text."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ValidationError

from recovery.core.errors import ForgottenError
from recovery.store import log
from recovery.store.erasing import Cut, Eraser
from recovery.store.record import Record
from recovery.store.report import Report

FORGET, ALLOW = log.FORGET, log.ALLOW
BOOKKEEPING = (FORGET, ALLOW, log.REWRITE, log.SPEND, log.SIGNS)


class Tombstone(BaseModel):
    target: str  # the id or project key that the user named
    projects: list[str] = []
    sessions: list[str] = []
    entries: list[str] = []
    cuts: list[Cut] = []


class Allowance(BaseModel):
    """It names the tombstones that it lifts, so neither clocks nor the order of imports decide."""

    tombstones: list[str]


@dataclass(slots=True)
class Forgotten:
    """The tombstones in force, arranged for look-up."""

    stones: list[tuple[log.Entry, Tombstone]] = field(default_factory=list)
    projects: dict[str, str] = field(default_factory=dict)  # each with the time when it was last forgotten
    sessions: set[str] = field(default_factory=set)
    entries: set[str] = field(default_factory=set)
    cuts: dict[str, list[Cut]] = field(default_factory=dict)  # by session

    def add(self, entry: log.Entry, stone: Tombstone) -> None:
        self.stones.append((entry, stone))
        self.projects |= {key: max(entry.time, self.projects.get(key, "")) for key in stone.projects}
        self.sessions.update(stone.sessions)
        self.entries.update(stone.entries)
        for cut in stone.cuts:
            self.cuts.setdefault(cut.session, []).append(cut)

    def covers(self, report: Report) -> bool:
        return report.session.id in self.sessions or bool(report.project and report.project.key in self.projects)

    def covers_entry(self, entry: log.Entry) -> bool:
        return entry.type not in BOOKKEEPING and (
            entry.id in self.entries
            or str(entry.fields.get("target")) in self.entries  # a correction of an entry, or a change to a task
            or str(entry.fields.get("session")) in self.sessions
            or any(side.get("session") in self.sessions or side.get("id") in self.entries for side in sides_of(entry))
            or entry.time <= self.projects.get(entry.project, "")
        )

    def erased(self, record: Record, stored: Record | None = None) -> Record:
        """The record without its forgotten items and passages. `stored` shows whether its transcript was rewritten."""
        return Eraser(record, self.cuts[record.id], stored).record() if record.id in self.cuts else record

    def admitted(self, record: Record, stored: Record | None = None) -> Record:
        """As much of a record as may be stored."""
        if record.report.project and record.report.project.key in self.projects:
            raise ForgottenError(
                "This project was forgotten, so nothing is stored. To allow it: recover forget --allow --project DIR"
            )
        if record.id in self.sessions:
            raise ForgottenError(
                f"This session was forgotten, so nothing is stored. To allow it: recover forget --allow {record.id}"
            )
        return self.erased(record, stored)


def sides_of(entry: log.Entry) -> list[dict[str, Any]]:
    """The two points that a link quotes. Any other entry has none."""
    sides = (entry.fields.get(name) for name in ("later", "earlier"))
    return [
        side
        for side in sides
        if isinstance(side, dict) and all(isinstance(side.get(name), str) for name in ("id", "session"))
    ]


def in_force() -> Forgotten:
    """Costs a stat for each log file, while none changes. Callers must not change the result."""
    return _replay(log.version())


@lru_cache(maxsize=1)
def _replay(_version: object) -> Forgotten:
    return replay(log.entries(FORGET, ALLOW))


def replay(entries: Iterable[log.Entry]) -> Forgotten:
    stones: list[tuple[log.Entry, Tombstone]] = []
    lifted: set[str] = set()
    for entry in entries:
        with suppress(ValidationError):
            if entry.type == FORGET:
                stones.append((entry, Tombstone.model_validate(entry.fields)))
            elif entry.type == ALLOW:
                lifted.update(Allowance.model_validate(entry.fields).tombstones)
    forgotten = Forgotten()
    for entry, stone in stones:
        if entry.id not in lifted:
            forgotten.add(entry, stone)
    return forgotten
