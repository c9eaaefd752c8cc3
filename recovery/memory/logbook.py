"""What people and agents logged about a project. Hooks import this, so it imports next to nothing."""

from collections.abc import Iterable
from datetime import date
from os import PathLike
from typing import NamedTuple

from recovery.core.errors import UsageError
from recovery.memory import database, events, write
from recovery.memory.entries import AUTHORS as AUTHORS
from recovery.memory.entries import KINDS as KINDS
from recovery.memory.entries import RULES as RULES
from recovery.memory.entries import Entry as Entry
from recovery.memory.projects.identity import key_of
from recovery.memory.standing import standing

MAX_CHARS = 10_000


class Logbook(NamedTuple):
    entries: list[Entry]  # oldest first, with corrections applied and without the dismissed
    dismissed: set[str]  # the ids of entries, tasks and sessions that the user cleared


def replay(project: str | PathLike[str]) -> Logbook:
    """A project's entries, those that were replaced among them, and what the user has dismissed."""
    memory = standing(key_of(project))
    return Logbook(memory.every_entry(), memory.dismissed())


def every_entry(project: str | PathLike[str]) -> dict[str, Entry]:
    """A project's entries by id, oldest first, the dismissed too."""
    return {entry.id: entry for entry in standing(key_of(project)).every_entry(dismissed=True)}


def named(project: str, ids: Iterable[str]) -> list[Entry]:
    """Of the entries that `replay` gives for the project with this key, those with these ids."""
    return standing(project, thorough=False).entries_named(ids)


@database.kept_open()
def add(
    project: str | PathLike[str],
    kind: str,
    text: str,
    *,
    why: str = "",
    by: str = "user",
    files: Iterable[str] = (),
    replaces: str = "",
) -> Entry:
    """Log an entry for a project, given as its folder or its key. It is redacted, and on disk before this returns.

    `kind` is one of `KINDS`, and `by` one of `AUTHORS`. `replaces` is the id of the entry that this one reverses or
    answers; left out, the result's `replaces` has what it was found to reverse. Raises `UsageError` for an empty text.
    """
    if by not in AUTHORS:
        raise UsageError(f"An entry cannot be by {by!r}. Use user or agent.")
    fields: dict[str, object] = {**wording(text, why, kind), "by": by, "files": list(dict.fromkeys(files))}
    project = key_of(project)
    memory = standing(project, thorough=False)
    if replaces:
        fields["replaces"] = [events.whole_id(replaces, memory.entry_ids(replaces.strip()), "log entry", "recover log")]
    elif kind in RULES:
        fields["replaces"] = _reversed_by(kind, text, project)
    line = write.append(events.LOGGED, project, fields)
    return (memory.entries_named([line.id]) or named(line.project, [line.id]))[
        0
    ]  # if the write left its rows for later


def wording(text: str, why: str | None, kind: str | None) -> dict[str, object]:
    """The fields that a new entry and a correction share, checked, and with their dates pinned."""
    from recovery.memory.dates import mentioned

    if kind is not None and kind not in KINDS:
        raise UsageError(f"There is no kind {kind!r}. Use one of {', '.join(KINDS)}.")
    if not (text := prepared(text, kind)):
        raise UsageError("The text is empty. Give the point in a sentence.")
    fields = {"kind": kind, "text": text, "why": why and prepared(why, kind), "dates": mentioned(text)}
    return {name: value for name, value in fields.items() if value is not None}


def prepared(text: str, kind: str | None = None) -> str:
    from recovery.memory.dates import pin

    if len(text) > MAX_CHARS:
        raise UsageError(f"The text has more than {MAX_CHARS:,} characters. Put it in a file, and log the point.")
    return pin(text.strip(), date.today(), kind)


def _reversed_by(kind: str, text: str, project: str) -> list[str]:
    from recovery.memory.reversals import entries_reversed
    from recovery.memory.supersession import Statement

    # Dead ends add up: that one approach failed says nothing of another, however alike their words.
    kinds = {*RULES, "open_question"} - ({kind} & {"ruled_out"})
    with database.reading() as rows:
        return entries_reversed(rows, project, Statement("new", kind, text, date.max.isoformat()), kinds)
