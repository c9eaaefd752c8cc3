"""Take back a confirmation, a correction, a dismissal or a link, so that all is as if it had never been logged."""

from collections.abc import Collection

from recovery.core.errors import NotFoundError
from recovery.memory import events, write
from recovery.store import log, reviews


def undo(lines: Collection[str]) -> None:
    """Undo the log's entries with these ids, as `write.collecting` gave them. Those already undone are passed over.

    Raises `NotFoundError`, and undoes none, if one is no such change.
    """
    logged = list(log.entries(reviews.ENTRY_TYPE, events.AMENDMENT, events.LINK, log.UNDO))
    known, undone = {line.id: line for line in logged if line.type != log.UNDO}, log.taken_back(logged)
    if missing := sorted(set(lines) - known.keys()):
        raise NotFoundError(f"The log has no change with the id {missing[0]!r}. It may have been forgotten since.")
    with write.batch():
        for line in (known[key] for key in dict.fromkeys(lines) if key not in undone):
            # With its session, it is exported and forgotten with the review that it undoes.
            session = {"session": line.fields["session"]} if "session" in line.fields else {}
            write.append(log.UNDO, line.project, {"target": line.id, **session})
