"""What the log reverses in the sessions, and they in it. The digest and the logbook each link only their own."""

import json
from contextlib import suppress

from recovery.core.errors import StoreError
from recovery.core.files import write_atomically
from recovery.core.home import cache_folder
from recovery.core.ids import digest
from recovery.memory.digest_file import HOT_ITEMS, Point
from recovery.memory.logbook import RULES, Entry


def reversed_across(project: str, entries: list[Entry], items: list[Point]) -> set[str]:
    """The ids of the entries and trusted items that no longer stand. The answer is cached until either changes."""
    entries = [entry for entry in entries if entry.kind in (*RULES, "open_question") and not entry.pending]
    if not entries or not items:
        return set()
    version = digest(*((each.id, each.kind, each.text) for each in entries), *(each["statement"] for each in items))
    # Boot asks about the latest items and `check` about all, so each has a file.
    path = cache_folder("reversals") / f"{digest(project, len(items) > HOT_ITEMS)}.json"
    with suppress(OSError, ValueError, TypeError):
        cached_version, ids = json.loads(path.read_bytes())
        if cached_version == version:
            return set(ids)
    found = _paired(entries, items)
    with suppress(StoreError):
        write_atomically(path, json.dumps([version, sorted(found)]).encode(), sync=False)
    return found


def _paired(entries: list[Entry], items: list[Point]) -> set[str]:
    from recovery.memory.supersession import Statement, pair

    logged = [Statement(entry.id, entry.kind, entry.text, entry.time, "log") for entry in entries]
    links = pair([*logged, *(Statement.of(item)._replace(source="sessions") for item in items)])
    # Only the user undoes a logged rule, and a logged dead end stays until it is dismissed or replaced in the log.
    users = {item["id"] for item in items if item["by"] == "user"}
    kinds = {entry.id: entry.kind for entry in entries}
    dead_ends = {key for key, kind in kinds.items() if kind == "ruled_out"}
    dead_ends |= {item["id"] for item in items if item["kind"] == "ruled_out"}
    return {
        old
        for old, new in links.items()
        if not {old, new} <= dead_ends
        and (kinds.get(old) in (None, "open_question") or (new in users and old not in dead_ends))
    }
