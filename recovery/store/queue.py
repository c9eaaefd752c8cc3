"""The transcripts that hooks have asked to have stored. Hooks import this, so it imports next to nothing.

It lies outside cache/, which `forget` wipes. An entry is only a path, and indexing refuses what was forgotten.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from recovery.core.files import stamp, write_atomically
from recovery.core.home import home_path, queue_folder
from recovery.core.ids import digest


class Entry(NamedTuple):
    size: int  # of the transcript; 0 if the system would not say
    transcript: str
    too_short: float  # the longest time in which reading it did not finish
    failures: int
    file: Path
    version: str

    def is_queued_again(self) -> bool:
        """Whether a hook has asked for the transcript since this entry was read."""
        return stamp(self.file) != self.version

    def remove(self) -> None:
        self.file.unlink(missing_ok=True)


def add(transcript: str, too_short: float = 0, failures: int = 0) -> None:
    content = json.dumps([transcript, too_short, failures]).encode()
    write_atomically(queue_folder() / f"{digest(transcript)}.json", content, sync=False)


def waiting() -> list[str]:
    return [entry.transcript for entry in entries()[0]]


def entries() -> tuple[list[Entry], list[OSError]]:
    """What is queued, smallest first, and why the rest could not be read.

    An entry is dropped only if it is damaged, or its transcript is gone.
    """
    try:
        files = [file for file in (home_path() / "queue").iterdir() if file.suffix == ".json"]
    except FileNotFoundError:
        return [], []
    except OSError as error:
        return [], [error]
    found, errors = [], []
    for file in files:
        try:
            found.append(_read(file))
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
            with suppress(OSError):
                file.unlink()
        except OSError as error:
            errors.append(error)
    return sorted(found), errors


def _read(file: Path) -> Entry:
    version = stamp(file)
    transcript, too_short, *failures = json.loads(file.read_bytes())  # earlier versions count none
    try:
        size = Path(transcript).stat().st_size
    except (FileNotFoundError, NotADirectoryError):
        raise
    except OSError:
        size = 0  # reading it will say what is wrong
    return Entry(size, transcript, float(too_short), int(sum(failures)), file, version)
