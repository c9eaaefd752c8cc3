"""Replays a project's lines of the log into entries, with their amendments and what they replace."""

from pathlib import Path
from typing import NamedTuple

from recovery.memory import events
from recovery.store import log

RULES = ("decision", "ruled_out", "constraint")
KINDS = (*RULES, "open_question", "note", "watch", "fact")
AUTHORS = ("user", "agent")


class Entry(NamedTuple):
    id: str
    time: str  # ISO 8601 in UTC
    kind: str
    text: str
    why: str
    by: str
    pending: bool  # an agent's decision, or its reversal of the user's rule, that awaits `confirm`
    dates: tuple[str, ...]  # the days that the text names, as 2026-03-04
    files: tuple[str, ...]
    superseded_by: str | None
    replaces: tuple[str, ...]  # once it is not pending
    review: str | None  # confirmed, corrected or dismissed
    log_file: Path

    @property
    def is_users_rule(self) -> bool:
        return self.kind in RULES and (self.by == "user" or self.review in ("confirmed", "corrected"))


def replay_entries(lines: list[log.Entry]) -> dict[str, Entry]:
    """One project's entries by id, oldest first, the dismissed too."""
    entries = {line.id: entry for line in lines if line.type == events.LOGGED and (entry := _entry(line))}
    vouched: dict[str, str] = {}
    # A pass of their own: another machine's clock may put an amendment before its entry.
    for line in lines:
        if line.type == events.AMENDMENT and (entry := entries.get(events.text(line, "target"))):
            entries[entry.id] = entry = _amended(entry, line)
            if entry.review == "confirmed":
                vouched[entry.id] = line.time
    for new in [entry for entry in entries.values() if entry.replaces and entry.review != "dismissed"]:
        olds = [entries[key] for key in new.replaces if key in entries and not _leads_to(entries, new, key)]
        if new.by == "agent" and not new.review and (new.pending or any(old.is_users_rule for old in olds)):
            entries[new.id] = entries[new.id]._replace(pending=True)
            continue
        for old in olds:
            if not old.superseded_by and vouched.get(old.id, "") < new.time:  # confirming it since undoes the link
                entries[old.id] = old._replace(superseded_by=new.id, pending=False)
    return entries


def is_whole(line: log.Entry) -> bool:
    """False for a logged entry that damage to a field has made useless."""
    return line.type != events.LOGGED or _entry(line) is not None


def _leads_to(entries: dict[str, Entry], start: Entry, key: str) -> bool:
    """Edited lines can form a ring, in which nothing would stand."""
    entry = entries[start.id]
    while entry.id != key and entry.superseded_by:
        entry = entries[entry.superseded_by]
    return entry.id == key


def _entry(line: log.Entry) -> Entry | None:
    kind, text, by = events.text(line, "kind"), events.text(line, "text"), events.text(line, "by")
    if kind not in KINDS or by not in AUTHORS or not text:
        return None
    return Entry(
        id=line.id,
        time=line.time,
        kind=kind,
        text=text,
        why=events.text(line, "why"),
        by=by,
        pending=by == "agent" and kind == "decision",
        dates=events.texts(line, "dates"),
        files=events.texts(line, "files"),
        superseded_by=None,
        replaces=events.texts(line, "replaces"),
        review=None,
        log_file=line.file,
    )


def _amended(entry: Entry, line: log.Entry) -> Entry:
    review, kind = events.text(line, "review"), events.text(line, "kind")
    if review not in ("confirmed", "corrected", "dismissed"):
        return entry
    return entry._replace(
        kind=kind if kind in KINDS else entry.kind,
        text=events.text(line, "text") or entry.text,
        why=events.text(line, "why", entry.why),
        dates=events.texts(line, "dates") if "dates" in line.fields else entry.dates,
        pending=False,
        review=review,
    )
