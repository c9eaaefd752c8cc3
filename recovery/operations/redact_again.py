"""Redact the store again when the rules have gained. Every step can be repeated, so the next run ends a broken one."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from recovery.core.errors import StoreError
from recovery.core.files import delete, require_file, write_atomically
from recovery.core.home import home_path
from recovery.core.locks import locked
from recovery.core.redaction import redactor
from recovery.core.redaction.version import covers_rules, rules_in_force
from recovery.memory import write
from recovery.store import log

# What 0.1.0 derived from the records, the log and the transcripts. Nothing reads it now, so nothing would redact it.
_RETIRED_CACHES = (
    *("digest-1", "endings", "ids", "indexer", "kept", "projects", "reminders", "reversals", "said"),
    *("index-2.2", "new-index-2.2"),
)


def redact_store() -> None:
    """Call it with the indexer's lock. A store that is up to date costs the first line of each record."""
    for name in _RETIRED_CACHES:
        delete(home_path() / "cache" / name)
    mark = home_path() / "cache" / "redacted.json"
    outdated = [path.stem for path in home_path().glob("records/*.jsonl") if not _is_current(path)]
    if not outdated and _is_current(mark):
        return
    delete(mark)
    if log.files() or any(home_path().glob("records/*.jsonl")) or any(home_path().glob("handoffs/*/*.md")):
        for session in outdated:
            _redact_session(session)
        _redact_copies(redactor(), "*")
        write.clear_traces()
        _scrub_index()
    if mark.parent.is_dir():
        write_atomically(mark, json.dumps({"redacted_by": rules_in_force()}).encode())


def _is_current(path: Path) -> bool:
    try:
        with require_file(path).open("rb") as file:
            return covers_rules(json.loads(file.readline()).get("redacted_by"))
    except (OSError, ValueError, AttributeError):
        return path.suffix == ".jsonl"  # a damaged record is for `doctor` to name


def _redact_session(session: str) -> None:
    from recovery.store import records
    from recovery.store.redacting import redactor_for
    from recovery.store.rewording import reworded

    try:
        stored = records.load_as_written(session)
    except StoreError:
        return
    if stored and reworded(stored, redact := redactor_for(stored)) != stored:
        _redact_copies(redact, session)  # first: only the record can tell which bare values to look for
    records.revise(session, lambda record: record)


def _redact_copies(redact: Callable[[str], str], session: str) -> None:
    """The log, the saved handoffs, and the paid answers of a session, or with "*" of all."""
    from recovery.store.rewording import reworded_json

    def in_answer(text: str) -> str:
        with suppress(ValueError):
            answer = json.loads(text)
            redacted = reworded_json(answer, redact, frozenset())
            return text if redacted == answer else json.dumps(redacted)
        return redact(text)

    def in_handoff(text: str) -> str:
        header, newline, body = text.partition("\n")
        return header + newline + redact(body) if header.startswith("<!-- session:") else redact(text)

    log.redact_again(redact)
    with locked("handoffs"):
        _rewrite(home_path().glob("handoffs/*/*.md"), in_handoff)
    _rewrite(home_path().glob(f"cache/answers/{session}/*.json"), in_answer)


def _rewrite(paths: Iterable[Path], change: Callable[[str], str]) -> None:
    for path in list(paths):
        try:
            status, old = path.stat(), path.read_bytes().decode(errors="replace")
            if (new := change(old)) != old:
                write_atomically(path, new.encode(errors="replace"))
                os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))  # a handoff's age is its file's
        except OSError as error:
            raise StoreError(f"Cannot redact {path} ({error.strerror}). Check its permissions.") from error


def _scrub_index() -> None:
    if any(home_path().glob("cache/*index-*/*")):
        from recovery.search.index import log_rows
        from recovery.search.index.updating import Index

        Index().scrub(log_rows.stamps())  # it finds the records that changed by itself
