"""Whether a folder that a session ran in belongs to a project. Reads git's files, as starting git is too slow."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from recovery.transcripts.discovery.peek import opening

_EVIDENCE_BYTES = 256 << 10
# Under another name, a folder must share this many files in subfolders: every project has a README.md.
_SHARED_FILES = 3


class Scope:
    def __init__(self, folder: Path) -> None:
        folder = folder.resolve()
        checkout = _checkout(folder)
        self.root = checkout[0] if checkout else folder
        self._repository = checkout[1] if checkout else None
        self.folders = list(dict.fromkeys([self.root, *_worktrees(self._repository), folder]))
        self.aliases = {alias for each in self.folders for alias in _aliases(each)}
        self._judged: dict[str, bool] = {}

    def holds(self, cwd: str) -> bool:
        """Whether `cwd` is the project, a worktree or a subfolder of one, and not another repository inside it."""
        if cwd not in self._judged:
            self._judged[cwd] = "\0" not in cwd and Path(cwd).is_absolute() and self._holds(Path(os.path.realpath(cwd)))
        return self._judged[cwd]

    def was_at(self, gone: str, transcripts: Iterable[Path]) -> bool:
        """Whether a folder that is gone was this project, by its name and the files that its sessions mention."""
        mentioned = {name for path in transcripts for name in _files_below(gone, path)}
        here = {name for name in mentioned if os.path.isfile(self.root / name)}  # noqa: PTH113 - never raises
        if re.split(r"[/\\]", gone.rstrip("/\\"))[-1] == self.root.name:
            return bool(here) or len(mentioned) < _SHARED_FILES
        return sum("/" in name for name in here) >= _SHARED_FILES and 2 * len(here) > len(mentioned)

    def _holds(self, cwd: Path) -> bool:
        if checkout := _checkout(cwd):
            return checkout[1] == self._repository
        return any(cwd.is_relative_to(folder) for folder in self.folders)


def is_gone(cwd: str) -> bool:
    return bool(cwd) and not os.path.isdir(cwd)  # noqa: PTH112 - never raises, whatever a transcript says


def _checkout(folder: Path) -> tuple[Path, Path] | None:
    """The checkout around a folder, and the git directory that all its worktrees share."""
    for root in (folder, *folder.parents):
        marker = root / ".git"
        if os.path.isdir(marker):  # noqa: PTH112
            return root, marker.resolve()
        if link := _line(marker).removeprefix("gitdir: "):
            return root, (root / link / _line(root / link / "commondir")).resolve()
    return None


def _worktrees(repository: Path | None) -> list[Path]:
    if repository is None:
        return []
    links = [link.parent / target for link in repository.glob("worktrees/*/gitdir") if (target := _line(link))]
    return [marker.resolve().parent for marker in (repository, *links) if marker.name == ".git"]


def _line(path: Path) -> str:
    return os.fsdecode(opening(path).partition(b"\0")[0]).strip()


def _aliases(folder: Path) -> tuple[str, str]:
    """Gemini's hash of a folder, and Cursor's slug."""
    slug = re.sub(r"[^a-z0-9]+", "-", str(folder).lower()).strip("-")
    return hashlib.sha256(os.fsencode(folder)).hexdigest(), slug


def _files_below(cwd: str, transcript: Path) -> set[str]:
    text = re.sub(r"\\\\", "/", opening(transcript, _EVIDENCE_BYTES).decode(errors="replace"))
    prefix = re.escape(cwd.replace("\\", "/").rstrip("/"))
    return set(re.findall(rf"{prefix}/((?:[\w@-][\w.@-]*/)*[\w-][\w.-]*\.\w+)(?![\w./-])", text))
