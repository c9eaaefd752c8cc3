"""What a transcript lets slip of the repository that it ran in. It goes by the raw text, so any format will do."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from recovery.core.repository import address
from recovery.transcripts.discovery.peek import opening

_BYTES = 256 << 10  # of each end of the file
_MAX_COMMITS = 40
_FILE = r"((?:[\w@-][\w.@-]*/)*[\w-][\w.-]*\.\w+)(?![\w./-])"
_URL = r"((?:\w+://|[\w.-]+@|[\w.-]+\.\w+:)[\w.@:/~+-]+)"

# Only where git or the agent's client says so: people paste the addresses of other repositories.
_REMOTES = (rf"\nTo {_URL}\n", rf"\nFrom {_URL}\n", rf"origin\t{_URL} \(", rf'"repository_url": ?"{_URL}"')
_COMMITS = (
    r"\[[\w./-]+ (?:\(root-commit\) )?([0-9a-f]{7,40})\] ",
    r'"commit_hash": ?"([0-9a-f]{40})"',
    r"\n(?:commit |\* )?((?=\d*[a-f])[0-9a-f]{7,40})[ \n]",
)
_BRANCHES = (r'"gitBranch": ?"([^"\n]+)"', r'"branch": ?"([^"\n]+)"')
_RELATIVE_FILES = (rf"\*\*\* Update File: {_FILE}", rf'"files":\["{_FILE}')


class Traces(NamedTuple):
    files: frozenset[str] = frozenset()  # relative to the folder that it ran in
    remotes: frozenset[str] = frozenset()
    branches: frozenset[str] = frozenset()
    commits: frozenset[str] = frozenset()


def traces_in(transcript: Path, cwd: str) -> Traces:
    text = (opening(transcript, _BYTES) + _closing(transcript)).decode(errors="replace")
    for escaped, plain in (("\\\\", "/"), ("\\n", "\n"), ("\\t", "\t"), ('"To ', "\nTo "), ('"From ', "\nFrom ")):
        text = text.replace(escaped, plain)

    def found(*patterns: str) -> list[str]:
        return list(dict.fromkeys(each for pattern in patterns for each in re.findall(pattern, text)))

    below = re.escape(cwd.replace("\\", "/").rstrip("/"))
    return Traces(
        files=frozenset(found(f"{below}/{_FILE}", *_RELATIVE_FILES)),
        remotes=frozenset(map(address, found(*_REMOTES))),
        branches=frozenset(found(*_BRANCHES)),
        commits=frozenset(found(*_COMMITS)[:_MAX_COMMITS]),
    )


def _closing(transcript: Path) -> bytes:
    """Commits and pushes come last."""
    with suppress(OSError), transcript.open("rb") as file:
        file.seek(max(_BYTES, file.seek(0, os.SEEK_END) - _BYTES))
        return b"" if transcript.suffix == ".zst" else b"\n" + file.read()
    return b""
