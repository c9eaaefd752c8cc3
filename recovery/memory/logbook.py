"""What people and agents logged about a project, rebuilt by replay. Hooks import this, so it imports next to nothing."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import NamedTuple

from recovery.core.errors import UsageError
from recovery.memory import events
from recovery.store import log

RULES = ("decision", "ruled_out", "constraint")
KINDS = (*RULES, "open_question", "note", "watch", "fact")
AUTHORS = ("user", "agent")
MAX_CHARS = 10_000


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


class Logbook(NamedTuple):
    entries: list[Entry]  # oldest first, with corrections applied and without the dismissed
    dismissed: set[str]  # the ids of entries, tasks and sessions that the user cleared


def replay(project: str) -> Logbook:
    standing = [entry for entry in every_entry(project).values() if entry.review != "dismissed"]
    return Logbook(standing, events.dismissed(project))


def every_entry(project: str) -> dict[str, Entry]:
    """By id, oldest first, the dismissed too."""
    lines = events.of(project)
    entries = {line.id: entry for line in lines if line.type == events.LOGGED and (entry := _entry(line))}
    vouched: dict[str, str] = {}
    # A pass of their own: another machine's clock may put an amendment before its entry.
    for line in lines:
        if line.type == events.AMENDMENT and (entry := entries.get(events.text(line, "target"))):
            entries[entry.id] = entry = _amended(entry, line)
            if entry.review == "confirmed":
                vouched[entry.id] = line.time
    for new in [entry for entry in entries.values() if entry.replaces and entry.review != "dismissed"]:
        olds = [entries[key] for key in new.replaces if key in entries and entries[key].time < new.time]
        if new.by == "agent" and not new.review and (new.pending or any(map(_is_users_rule, olds))):
            entries[new.id] = entries[new.id]._replace(pending=True)
            continue
        for old in olds:
            if not old.superseded_by and vouched.get(old.id, "") < new.time:  # confirming it since undoes the link
                entries[old.id] = old._replace(superseded_by=new.id, pending=False)
    return entries


def add(
    project: str,
    kind: str,
    text: str,
    *,
    why: str = "",
    by: str = "user",
    files: Iterable[str] = (),
    replaces: str = "",
) -> Entry:
    """It is redacted, and on disk before this returns. The result's `replaces` has what it was found to reverse."""
    if by not in AUTHORS:
        raise UsageError(f"An entry cannot be by {by!r}. Use user or agent.")
    fields: dict[str, object] = {**wording(text, why, kind), "by": by, "files": list(dict.fromkeys(files))}
    standing = replay(project).entries
    if replaces:
        fields["replaces"] = [events.whole_id(replaces, (each.id for each in standing), "log entry", "recover log")]
    elif kind in RULES:
        fields["replaces"] = _reversed_by(kind, text, standing)
    line = log.append(events.LOGGED, project, fields)
    return every_entry(project)[line.id]


def wording(text: str, why: str | None, kind: str | None) -> dict[str, object]:
    """The fields that a new entry and a correction share, checked, and with their dates pinned."""
    from recovery.memory.dates import mentioned

    if kind is not None and kind not in KINDS:
        raise UsageError(f"There is no kind {kind!r}. Use one of {', '.join(KINDS)}.")
    if not (text := prepared(text)):
        raise UsageError("The text is empty. Give the point in a sentence.")
    fields = {"kind": kind, "text": text, "why": why and prepared(why), "dates": mentioned(text)}
    return {name: value for name, value in fields.items() if value is not None}


def prepared(text: str) -> str:
    from recovery.memory.dates import pin

    if len(text) > MAX_CHARS:
        raise UsageError(f"The text has more than {MAX_CHARS:,} characters. Put it in a file, and log the point.")
    return pin(text.strip(), date.today())


def _reversed_by(kind: str, text: str, entries: list[Entry]) -> list[str]:
    from recovery.memory.supersession import Statement, pair

    # Dead ends add up: that one approach failed says nothing of another, however alike their words.
    kinds = {*RULES, "open_question"} - ({kind} & {"ruled_out"})
    open_to_it = (each for each in entries if each.kind in kinds and not each.superseded_by)
    # One source, so that the earlier entries are not paired with each other.
    earlier = [Statement(each.id, each.kind, each.text, each.time, "earlier") for each in open_to_it]
    return list(pair([*earlier, Statement("new", kind, text, date.max.isoformat(), "new")]))


def _is_users_rule(entry: Entry) -> bool:
    return entry.kind in RULES and (entry.by == "user" or entry.review in ("confirmed", "corrected"))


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
