"""What a new line of the log must come after, since another machine's clock may be ahead of this one's."""

import json
from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta

from recovery.memory import database
from recovery.memory.positions import in_utc

# Up to this far ahead, all of a project counts. Beyond it a clock is wrong, and must not date every later line.
_DRIFT = timedelta(days=1)


def latest_cause(projects: Collection[str], fields: Mapping[str, object]) -> str:
    """The time of the latest line or session that a line with these fields follows, if that lies ahead. Else empty."""
    now = datetime.now(UTC)
    start, horizon = (in_utc(moment.isoformat()) for moment in (now, now + _DRIFT))
    among, keys, named = "project IN (SELECT value FROM json_each(?))", json.dumps(list(projects)), _named(fields)
    with database.reading() as rows:
        lines = rows.execute(f"SELECT turn, id, fields FROM log WHERE {among} AND turn >= ?", (keys, start)).fetchall()
        query = f"SELECT ended, id, '{{}}' FROM sessions WHERE {among} AND ended >= ?"
        sessions = rows.execute(query, (keys, str((now - _DRIFT).date()))).fetchall()  # in any time zone
    ahead = ((in_utc(time), {key} | _named(json.loads(own))) for time, key, own in (*lines, *sessions))
    return max((time for time, names in ahead if time >= start and (time <= horizon or names & named)), default="")


def _named(fields: Mapping[str, object]) -> set[str]:
    """The ids of the entries, points, sessions and charges that a line is about."""
    names = [fields.get(name) for name in ("target", "session", "charge")]
    names += replaced if isinstance(replaced := fields.get("replaces"), list) else []
    names += [side.get("id") for side in map(fields.get, ("later", "earlier")) if isinstance(side, dict)]
    return {name for name in names if name and isinstance(name, str)}
