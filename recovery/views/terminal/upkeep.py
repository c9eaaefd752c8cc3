"""What `forget`, `export` and `import` say."""

from dataclasses import asdict
from textwrap import shorten
from typing import Protocol

from recovery.core.text import plural, printable
from recovery.store.log import Entry
from recovery.store.tombstones import Tombstone
from recovery.views.results.transfer import Counts, Exported, Imported


class Removed(Protocol):
    """What forgetting one thing removes."""

    kind: str
    label: str
    tombstone: Tombstone
    items: list[str]
    notes: list[str]


def render_removal(removal: Removed, *, done: bool) -> str:
    label = removal.label if removal.kind == "project" else shorten(removal.label, 90, placeholder=" …")
    stone = removal.tombstone
    lines = [
        f"{'Forgot' if done else 'Would forget'} {removal.kind} {stone.target}: {label}",
        f"  {_contents(stone, removal.items)}",
        *(["  Its future sessions are not stored either."] if stone.projects else []),
        *(f"  {note}" for note in removal.notes),
    ]
    if done:
        lines.append("Transcripts and earlier exports are not changed.")
    return printable("\n".join(lines))


def render_tombstones(stones: list[tuple[Entry, Tombstone]]) -> str:
    lines = [
        f"{stone.target}  {entry.time[:10]}  {'a project: ' if stone.projects else ''}{_contents(stone, [])}"
        for entry, stone in stones
    ]
    return printable("\n".join(lines)) or "Nothing is forgotten."


def render_exported(result: Exported) -> str:
    held = f"{plural(result.sessions, 'session')} and {_entries(result.entries)}"
    contents = (
        "It holds the sessions' whole conversations, redacted. --points-only leaves them out."
        if result.conversations
        else "It holds no conversation, apart from the quotes that each point rests on."
    )
    return printable(f"Exported {held} to {result.file}\n{contents}")


def render_imported(result: Imported) -> str:
    lines = [
        plural(result.sessions.found, "session") + _outcomes(result.sessions),
        _entries(result.entries.found) + _outcomes(result.entries),
    ]
    if result.tombstones:
        removed = f", which removed {plural(len(result.removed), 'session')}" if result.removed else ""
        lines.append(f"Carried out {plural(result.tombstones, 'forget')}{removed}. See `recover forget --list`.")
    return "\n".join(lines)


def _contents(stone: Tombstone, items: list[str]) -> str:
    parts = [
        stone.sessions and plural(len(stone.sessions), "session"),
        items and plural(len(items), "item") + (f" ({', '.join(items)})" if stone.cuts else ""),
        stone.cuts and f"{plural(len(stone.cuts), 'quote')} in session {stone.cuts[0].session}",
        stone.entries and _entries(len(stone.entries)),
    ]
    return ", ".join(str(part) for part in parts if part) or "nothing is stored yet"


def _outcomes(counts: Counts) -> str:
    parts = [f"{number} {name}" for name, number in asdict(counts).items() if number and name != "found"]
    return f": {', '.join(parts)}" if parts else ""


def _entries(number: int) -> str:
    return f"{number} log {'entry' if number == 1 else 'entries'}"


def removal_json(removal: Removed, *, done: bool) -> dict[str, object]:
    stone = removal.tombstone
    parts = {"sessions": stone.sessions, "items": removal.items, "entries": stone.entries, "notes": removal.notes}
    return {"forgotten": done, "kind": removal.kind, "id": stone.target, **parts}


def tombstones_json(stones: list[tuple[Entry, Tombstone]]) -> dict[str, object]:
    return {
        "forgotten": [{"id": stone.target, "time": entry.time, "sessions": stone.sessions} for entry, stone in stones]
    }
