"""A folder of transcripts that the user names."""

import os
from collections.abc import Iterator
from pathlib import Path

TRANSCRIPT_SUFFIXES = {".jsonl", ".zst"}
# Most files with these are something else, so one that cannot be read is no problem.
_POSSIBLE_SUFFIXES = {".json", ".md", ".txt", ".gz", ".zip", ".db", ".vscdb", ".sqlite3"}
_NEVER_WALKED = {"subagents", "tool-results", "node_modules", ".git", ".venv"}


def files_under(folder: Path) -> Iterator[Path]:
    """The files that may be transcripts."""
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(set(subfolders) - _NEVER_WALKED)
        for path in (Path(parent, name) for name in sorted(names)):
            if path.suffix in TRANSCRIPT_SUFFIXES | _POSSIBLE_SUFFIXES and os.path.isfile(path):  # noqa: PTH113 - never raises
                yield path
