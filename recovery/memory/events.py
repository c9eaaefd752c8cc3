"""The log's lines that the logbook and the ledger replay. Hooks import this, so it imports next to nothing."""

from collections.abc import Iterable
from typing import Any

from recovery.core.errors import AmbiguousIdError, NotFoundError
from recovery.store import log

LOGGED = "logged"  # a decision, a note and so on
TASK = "task"  # a new task, or with a `target`, a change to one
LINK = "link"  # how a `later` point bears on an `earlier` one
COMPARED = "compared"  # the points that a model has held against others, so that a "no" is not asked again
SHARED = "shared"  # a `folder` of the repository that points were written into
AMENDMENT = "amendment"  # the user confirmed, corrected or dismissed its `target`


def text(line: log.Entry, name: str, default: str = "") -> str:
    """Lines come from other machines and from editors too, so a field may hold anything."""
    value = line.fields.get(name)
    return value if isinstance(value, str) else default


def texts(line: log.Entry, name: str) -> tuple[str, ...]:
    values = line.fields.get(name)
    return tuple(each for each in values if isinstance(each, str)) if values and isinstance(values, list) else ()


def sides(line: log.Entry) -> list[dict[str, Any]]:
    """Those of a link."""
    return [side for side in map(line.fields.get, ("later", "earlier")) if isinstance(side, dict)]


def named_by(line: log.Entry) -> set[str]:
    """The ids of what a line amends, replaces or links."""
    ids = (text(line, "target"), *texts(line, "replaces"), *(side.get("id") for side in sides(line)))
    return {key for key in ids if key and isinstance(key, str)}


def whole_id(prefix: str, ids: Iterable[str], noun: str, listing: str) -> str:
    """The one id that starts so. `listing` is the command that shows them."""
    prefix = prefix.strip()
    fits = sorted(key for key in ids if prefix and key.startswith(prefix))
    if len(fits) > 1:
        raise AmbiguousIdError(f"{prefix!r} fits several ids, such as {fits[0]} and {fits[1]}. Give more of it.")
    if not fits:
        raise NotFoundError(f"No {noun} of this project has the id {prefix!r}. `{listing}` shows them.")
    return fits[0]
