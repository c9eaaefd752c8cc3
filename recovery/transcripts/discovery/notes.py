"""What is true of a transcript's file right now. It would soon be false, so it is never stored."""

import time
from pathlib import Path

from recovery.transcripts.discovery.agents import LOCATIONS
from recovery.transcripts.discovery.crashed import is_running, last_active
from recovery.transcripts.discovery.retention import DAY, WARNING_DAYS
from recovery.transcripts.session import Session
from recovery.views.text import plural


def file_notes(session: Session) -> list[str]:
    path = Path(session.transcript)
    if not path.is_file():
        return []
    modified = path.stat().st_mtime
    notes = _expiry(path, modified)
    dated = any(turn.time for turn in session.turns)
    # An undated file that is new may just as well be a fresh copy, unless it is where an agent writes.
    if (dated or _in_agent_folder(path)) and is_running(last_active(session, modified)):
        notes.append("Written seconds ago: the session may still be running. Run recover again to add the rest.")
    return notes


def _in_agent_folder(path: Path) -> bool:
    return any(path.is_relative_to(root) for location in LOCATIONS for root in location.roots([path.parent]))


def _expiry(path: Path, modified: float) -> list[str]:
    notes = []
    for location in LOCATIONS:
        for root in location.roots():
            if location.retention and path.resolve().is_relative_to(root.resolve()):
                kept = location.retention(root)
                if kept.days is not None and (left := kept.days - (time.time() - modified) / DAY) < WARNING_DAYS:
                    when = "when it next starts" if left <= 0 else f"in {plural(max(round(left), 1), 'day')}"
                    notes.append(f"{location.agent} deletes this transcript {when}. To keep it, raise {kept.setting}.")
    return notes
