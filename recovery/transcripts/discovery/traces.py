"""What a transcript lets slip of the repository that it ran in. It goes by the raw text, so any format will do."""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from recovery.core.repository import address
from recovery.transcripts.discovery.peek import opening

_BYTES = 256 << 10  # of each end of the file
_MAX_COMMITS = 40
_FILE = r"((?:[\w@-][\w.@-]*/)*[\w-][\w.-]*\.\w+)(?![\w./-])"
_URL = r"((?:\w+://|[\w.-]+@|[\w.-]+\.\w+:)[\w.@:/~+-]+)"

# Only where git or the agent's client says so: people paste the addresses of other repositories.
_REMOTES = (
    *(rf'{word} (?:(?<=\\n{word} )|(?<=["\n]{word} )){_URL}(?:\\n|\n)' for word in ("To", "From")),
    rf"origin(?:\\t|\t){_URL} \(",
    rf'"repository_url": ?"{_URL}"',
)
_COMMITS = (
    r"\[[\w./-]+ (?:\(root-commit\) )?([0-9a-f]{7,40})\] ",
    r'"commit_hash": ?"([0-9a-f]{40})"',
    r"\n(?:commit |\* )?((?=\d*[a-f])[0-9a-f]{7,40})[ \n]",
)
_BRANCHES = (r'"gitBranch": ?"([^"\n]+)"', r'"branch": ?"([^"\n]+)"')
_RELATIVE_FILES = (rf"\*\*\* Update File: {_FILE}", rf'"files":\["{_FILE}')


class Traces:
    """Those of a session that ran in `cwd`; none without a `transcript`. Each kind is looked for when it is asked for."""

    def __init__(self, transcript: Path | None, cwd: str) -> None:
        data = opening(transcript, _BYTES) + _closing(transcript) if transcript else b""
        self._text, self._cwd = data.decode(errors="replace"), cwd

    @cached_property
    def files(self) -> set[str]:
        """Relative to the folder that it ran in."""
        text = self._text.replace("\\\\", "/") if "\\" in self._cwd else self._text
        below = re.escape(self._cwd.replace("\\", "/").rstrip("/"))
        return set(_found(text, f"{below}/{_FILE}", *_RELATIVE_FILES))

    @cached_property
    def remotes(self) -> set[str]:
        return set(map(address, _found(self._text, *_REMOTES)))

    @cached_property
    def branches(self) -> set[str]:
        return set(_found(self._text, *_BRANCHES))

    @cached_property
    def commits(self) -> list[str]:
        return _found(self._text.replace("\\n", "\n"), *_COMMITS)[:_MAX_COMMITS]


def _found(text: str, *patterns: str) -> list[str]:
    return list(dict.fromkeys(each for pattern in patterns for each in re.findall(pattern, text)))


def _closing(transcript: Path) -> bytes:
    """Commits and pushes come last."""
    with suppress(OSError), transcript.open("rb") as file:
        file.seek(max(_BYTES, file.seek(0, os.SEEK_END) - _BYTES))
        return b"" if transcript.suffix == ".zst" else b"\n" + file.read()
    return b""
