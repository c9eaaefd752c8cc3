"""A folder that the user names: a project, or a heap of transcripts."""

import os
from collections.abc import Iterator
from pathlib import Path

from recovery.transcripts.discovery.listing import Found, project_sessions

TRANSCRIPT_SUFFIXES = {".jsonl", ".zst"}
# Most files with these are something else, so one that cannot be read is no problem.
_POSSIBLE_SUFFIXES = {".json", ".md", ".txt", ".gz", ".db", ".vscdb"}
_NEVER_WALKED = {"subagents", "tool-results", "node_modules", ".git", ".venv"}


def sessions_run_in(folder: Path) -> list[Found]:
    sessions = project_sessions(folder)
    if (folder / ".git").exists():
        return sessions
    return [found for found in sessions if Path(found.head.cwd).is_relative_to(folder.resolve())]


def files_under(folder: Path) -> Iterator[Path]:
    """The files that may be transcripts."""
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(set(subfolders) - _NEVER_WALKED)
        for path in (Path(parent, name) for name in sorted(names)):
            if path.suffix in TRANSCRIPT_SUFFIXES | _POSSIBLE_SUFFIXES and os.path.isfile(path):  # noqa: PTH113 - never raises
                yield path
