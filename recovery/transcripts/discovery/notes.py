"""What is true of a transcript's file right now. It would soon be false, so it is never stored."""

import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from recovery.core.text import plural
from recovery.transcripts.discovery.agents import LOCATIONS
from recovery.transcripts.discovery.crashed import is_running, last_active
from recovery.transcripts.discovery.retention import DAY, WARNING_DAYS
from recovery.transcripts.session import Session


class Expiry(NamedTuple):
    days: float
    agent: str
    setting: str


def file_notes(session: Session) -> list[str]:
    path = Path(session.transcript)
    if not path.is_file():
        return []
    modified = path.stat().st_mtime
    notes = _expiry_notes(path)
    dated = any(turn.time for turn in session.turns)
    # An undated file that is new may just as well be a fresh copy, unless it is where an agent writes.
    if (dated or _in_agent_folder(path)) and is_running(last_active(session, modified)):
        notes.append("Written seconds ago: the session may still be running. Run recover again to add the rest.")
    return notes


def _in_agent_folder(path: Path) -> bool:
    return any(path.is_relative_to(root) for location in LOCATIONS for root in location.roots([path.parent]))


def expiry(path: Path) -> Expiry | None:
    """None for a file that no agent will delete."""
    for location in LOCATIONS:
        for root in location.roots():
            with suppress(OSError):  # the file went while we read it
                if location.retention and path.resolve().is_relative_to(root.resolve()):
                    kept, age = location.retention(root), (time.time() - path.stat().st_mtime) / DAY
                    return (
                        None if kept.days is None else Expiry(max(kept.days - age, 0.0), location.agent, kept.setting)
                    )
    return None


def _expiry_notes(path: Path) -> list[str]:
    if (due := expiry(path)) is None or due.days >= WARNING_DAYS:
        return []
    when = f"in {plural(max(round(due.days), 1), 'day')}" if due.days else "when it next starts"
    return [f"{due.agent} deletes this transcript {when}. To keep it, raise {due.setting}."]
