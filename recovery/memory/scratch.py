"""Short-lived notes that spare boot and the hooks some work. Losing one, or failing to keep it, costs only time."""

import json
import time
from contextlib import suppress
from typing import Any

from recovery.core.errors import StoreError
from recovery.memory import database


def get(name: str) -> Any:
    """The value that was put under a name, or None."""
    with suppress(StoreError), database.reading(hurried=True) as rows:
        for (value,) in rows.execute("SELECT value FROM scratch WHERE name = ? AND expires > ?", (name, time.time())):
            return json.loads(value)
    return None


def put(name: str, value: object, seconds: float, *, replace: bool = True) -> bool:
    """Keep a value for so long. False if it was not to `replace` one, and there is one."""
    with suppress(StoreError), database.writing(hurried=True) as rows:
        rows.execute("DELETE FROM scratch WHERE expires <= ? OR (? AND name = ?)", (time.time(), replace, name))
        row = name, json.dumps(value), time.time() + seconds
        return bool(rows.execute("INSERT OR IGNORE INTO scratch VALUES (?, ?, ?)", row).rowcount)
    return True
