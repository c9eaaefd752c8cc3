"""Readers that other packages offer through the `recover.readers` entry point. A broken one costs only itself."""

import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

from recovery.core.errors import RecoverError, TranscriptError
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source

if TYPE_CHECKING:
    from recovery.transcripts.readers import Reader

GROUP = "recover.readers"

_log = logging.getLogger(__name__)


def find(source: Source) -> Iterator[Session] | None:
    """The sessions, as read by the first installed reader that knows the format."""
    from importlib.metadata import entry_points

    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        try:
            reader = entry.load()
            if reader.detect(source):
                return _guarded(entry.name, reader, source)
        except Exception as error:
            _log.warning(
                "Skipped the reader %r (%s). Update or uninstall its package.", entry.name, type(error).__name__
            )
    return None


def _guarded(name: str, reader: "Reader", source: Source) -> Iterator[Session]:
    try:
        yield from reader.read(source)
    except RecoverError:
        raise
    except Exception as error:
        raise TranscriptError(
            f"The reader {name!r} failed on {source.path} ({type(error).__name__}). Update or uninstall its package."
        ) from error
