"""An empty file for each record that the store has held. They are no cache: nothing else shows that one went missing."""

from contextlib import suppress
from pathlib import Path

from recovery.core.errors import StoreError
from recovery.core.home import marks_folder


def path(session: str) -> Path:
    return marks_folder() / f"{session}.record"


def mark(session: str) -> None:
    with suppress(OSError, StoreError):  # a mark that is missing raises no false alarm
        if not path(session).exists():
            path(session).touch(mode=0o600)


def marked() -> set[str]:
    return {each.stem for each in marks_folder().glob("*.record")}
