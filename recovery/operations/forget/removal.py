"""Forget a session, an item, a passage, a log entry or a project, for good."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from extractors.schema import Evidence, Item
from recovery.core.errors import AmbiguousIdError, NotFoundError, StoreError, UsageError
from recovery.core.files import require_file, resolved
from recovery.core.home import records_folder
from recovery.core.ids import digest
from recovery.core.locks import locked
from recovery.core.text import listing
from recovery.memory import corrections, events, write
from recovery.memory.projects.known import Known
from recovery.memory.projects.selection import select_project
from recovery.operations.forget.purge import purging, surviving
from recovery.operations.index import seen_files
from recovery.store import log, records, tombstones
from recovery.store.erasing import Eraser, cuts_for
from recovery.store.passages import Passage
from recovery.store.records import Record
from recovery.store.tombstones import ALLOW, BOOKKEEPING, FORGET, Allowance, Forgotten, Tombstone

_TELLING_QUOTE = 30  # characters; other sessions hold a shorter one by chance


@dataclass(slots=True)
class Removal:
    """What forgetting one thing removes."""

    kind: str  # session, doc, item, passage, entry or project
    label: str  # for the screen, and never stored
    project: str
    tombstone: Tombstone
    items: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def carry_out(self) -> "Removal":
        with purging():
            write.append(FORGET, self.project, self.tombstone.model_dump(exclude_defaults=True))
        return self


def forget(id_or_prefix: str) -> Removal:
    """Remove a session, item, passage or log entry from disk, caches included, and keep it out."""
    return plan(id_or_prefix).carry_out()


def forget_project(folder: str | PathLike[str]) -> Removal:
    """Remove a project's sessions and log entries, and store none of its sessions from now on."""
    return plan_project(Path(folder)).carry_out()


def plan(id_or_prefix: str) -> Removal:
    wanted = id_or_prefix.strip()
    logged = [entry for entry in log.entries() if wanted and entry.id.startswith(wanted)]
    logged = [entry for entry in logged if entry.type not in BOOKKEEPING]
    try:
        record, found = corrections.find(wanted)
    except AmbiguousIdError:
        raise
    except NotFoundError:
        if len(logged) == 1:
            return _of_entry(logged[0])
        if not logged:
            if any(_names(stone, wanted) for _, stone in tombstones.in_force().stones):
                raise NotFoundError(f"{wanted} is already forgotten. Add --allow to store it again.") from None
            raise
    except StoreError:
        if wanted not in records.session_ids():
            raise
        return _completed(Removal("session", "a damaged record", "", Tombstone(target=wanted, sessions=[wanted])))
    if logged:
        raise AmbiguousIdError(f"{wanted!r} fits several ids, such as the log entry {logged[0].id}. Give more of it.")
    return _of_part(record, found) if found else _of_session(record)


def plan_project(folder: Path) -> Removal:
    keys, sessions, unreadable = select_project(folder)
    if not keys and not sessions:
        raise NotFoundError(f"{folder} is not a folder, and nothing stored comes from it. Check the path.")
    target = keys[0] if keys else _key_of_path(folder)
    stone = Tombstone(target=target, projects=keys, sessions=sessions)
    stone.entries = [entry.id for entry in log.entries() if entry.project in keys and entry.type not in BOOKKEEPING]
    notes = [f"Left in place, as its project is not known: {problem}" for problem in unreadable]
    checkouts = sorted(
        {each.signs.path for each in Known().checkouts if each.key in keys} - {"", str(resolved(folder))}
    )
    notes.append(
        f"It is one memory for all its worktrees and clones{f', such as {listing(checkouts, 200)}' if checkouts else ''}."
    )
    return _completed(Removal("project", str(resolved(folder.expanduser())), target, stone, notes=notes))


def allow_again(id_or_prefix: str | None = None, *, project: str | PathLike[str] | None = None) -> list[str]:
    """Let something be stored again, from its transcript or an archive. Returns the ids that are now allowed."""
    stones = tombstones.in_force().stones
    if project is not None:
        keys = {*select_project(Path(project)).keys, _key_of_path(Path(project))}
        fits = [(entry, stone) for entry, stone in stones if keys & {stone.target, *stone.projects}]
    else:
        wanted = (id_or_prefix or "").strip()
        fits = [(entry, stone) for entry, stone in stones if wanted and stone.target.startswith(wanted)]
        if len({stone.target for _, stone in fits}) > 1:
            raise AmbiguousIdError(f"{wanted!r} fits several forgotten ids. Give more of the one that you mean.")
        if not fits and (whole := next((stone for _, stone in stones if _names(stone, wanted)), None)):
            raise UsageError(f"{wanted} went with more. To allow all of it: recover forget --allow {whole.target}")
    if not fits:
        raise NotFoundError(f"{project or id_or_prefix} is not forgotten. `recover forget --list` shows what is.")
    with locked("indexer", timeout=600):
        seen_files.clear()  # it remembers which transcripts were passed over
        for entry, _ in fits:
            write.append(ALLOW, entry.project, Allowance(tombstones=[entry.id]).model_dump())
    return list(dict.fromkeys(stone.target for _, stone in fits))


def _names(stone: Tombstone, prefix: str) -> bool:
    return bool(prefix) and any(key.startswith(prefix) for key in (stone.target, *stone.sessions, *stone.entries))


def _key_of_path(folder: Path) -> str:
    return digest("project", resolved(folder.expanduser()))


def _project(record: Record) -> str:
    return record.report.project.key if record.report.project else ""


def _of_entry(entry: log.Entry) -> Removal:
    stone = Tombstone(target=entry.id, entries=[entry.id])
    return Removal(
        "entry", events.text(entry, "text") or f"a line of the log from {entry.time[:10]}", entry.project, stone
    )


def _of_session(record: Record) -> Removal:
    report = record.report
    stone = Tombstone(target=record.id, sessions=[record.id])
    items = [item.id for item in report.items]
    kind = "doc" if report.doc else "session"
    return _completed(Removal(kind, report.session.title or report.state.goal, _project(record), stone, items))


def _of_part(record: Record, part: Item | Passage) -> Removal:
    if isinstance(part, Item):
        kind, label, quotes = "item", part.statement, part.evidence
    else:
        kind, label = "passage", part.text
        quotes = [Evidence(line=part.line, quote=part.text, offset=part.offset, file=part.file)]
    cuts = [cut for quote in quotes for cut in cuts_for(record, quote)]
    eraser = Eraser(record, cuts)
    items = [item.id for item in record.report.points if eraser.touches(item)]
    removal = Removal(kind, label, _project(record), Tombstone(target=part.id, cuts=cuts), items)
    if others := _also_holding(quotes[0].quote, record.id):
        removal.notes.append(f"Other sessions hold the same words, and keep them: {', '.join(others)}.")
    return _completed(removal, {record.id: eraser})


def _also_holding(quote: str, session: str) -> list[str]:
    needle = json.dumps(quote, ensure_ascii=False)[1:-1].encode(errors="replace")
    found = []
    for other in records.session_ids() if len(quote) >= _TELLING_QUOTE else ():
        with suppress(OSError):
            if other != session and needle in require_file(records_folder() / f"{other}.jsonl").read_bytes():
                found.append(other)
    return found


def _completed(removal: Removal, erasers: dict[str, Eraser] | None = None) -> Removal:
    """With the log entries that go too."""
    stone = removal.tombstone
    forgotten = Forgotten(sessions=set(stone.sessions), entries=set(stone.entries))
    stone.entries = [entry.id for entry in log.entries() if not surviving(entry, forgotten, (erasers or {}).get)]
    return removal
