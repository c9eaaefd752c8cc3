"""Keeps what is forgotten out of the database when file sync brings a tombstone, or brings back what one names.

It also leaves word that the disk is still to be purged, which takes too long for a hook.
"""

import json
import sqlite3

from recovery.core.files import write_atomically
from recovery.core.home import cache_folder, purge_due
from recovery.memory import events
from recovery.store import log


def ask_for_purge() -> None:
    cache_folder("")
    write_atomically(purge_due(), b"", sync=False)


def withhold(rows: sqlite3.Connection, stones: list[log.Entry], known: set[str]) -> None:
    """Drop the rows that the tombstones name. Those that were not yet `known` have their sessions read again."""
    lifted = {key for line in stones if line.type == log.ALLOW for key in events.texts(line, "tombstones")}
    stones = [line for line in stones if line.type == log.FORGET and line.id not in lifted]
    named = json.dumps([key for stone in stones for key in events.texts(stone, "entries")])
    dropped = "FROM log WHERE id IN (SELECT value FROM json_each(?))"
    if stones and rows.execute(f"INSERT OR REPLACE INTO unlinked SELECT project {dropped}", (named,)).rowcount:
        rows.execute(f"DELETE {dropped}", (named,))
        ask_for_purge()
    for stone in (stone for stone in stones if stone.id not in known):
        cuts = cuts if isinstance(cuts := stone.fields.get("cuts"), list) else []
        keys = [*events.texts(stone, "sessions"), *events.texts(stone, "projects")]
        keys += [str(cut.get("session")) for cut in cuts if isinstance(cut, dict)]
        theirs = "FROM sessions WHERE EXISTS (SELECT 1 FROM json_each(?) WHERE value IN (sessions.id, project))"
        for session, project in rows.execute(f"SELECT id, project {theirs}", (json.dumps(keys),)).fetchall():
            rows.execute("DELETE FROM sessions WHERE id = ?", (session,))
            rows.execute("INSERT INTO sessions (id, stamp) VALUES (?, '')", (session,))
            rows.execute("INSERT OR IGNORE INTO unlinked VALUES (?)", (project or "",))
