"""Whether a folder that a session ran in belongs to a project. Reads git's files, as starting git is too slow."""

import hashlib
import os
import re
from pathlib import Path

from recovery.core.files import resolved
from recovery.core.repository import repository_at


class Scope:
    def __init__(self, folder: Path) -> None:
        folder = resolved(folder)
        checkout = repository_at(folder)
        self.root = checkout.root if checkout else folder
        self._repository = checkout.shared if checkout else None
        self.folders = list(dict.fromkeys([self.root, *(checkout.worktrees() if checkout else ()), folder]))
        self.aliases = {alias for each in self.folders for alias in _aliases(each)}
        self._judged: dict[str, bool] = {}

    def holds(self, cwd: str) -> bool:
        """Whether `cwd` is the project, a worktree or a subfolder of one, and not another repository inside it."""
        if cwd not in self._judged:
            self._judged[cwd] = "\0" not in cwd and Path(cwd).is_absolute() and self._holds(Path(os.path.realpath(cwd)))
        return self._judged[cwd]

    def _holds(self, cwd: Path) -> bool:
        if checkout := repository_at(cwd):
            return checkout.shared == self._repository
        return any(cwd.is_relative_to(folder) for folder in self.folders)


def is_gone(cwd: str) -> bool:
    return bool(cwd) and not os.path.isdir(cwd)  # noqa: PTH112 - never raises, whatever a transcript says


def _aliases(folder: Path) -> tuple[str, ...]:
    """Gemini's hash of a folder, Cursor's slug, and the hash of the Cursor and Kimi CLIs."""
    slug = re.sub(r"[^a-z0-9]+", "-", str(folder).lower()).strip("-")
    name = os.fsencode(folder)
    return hashlib.sha256(name).hexdigest(), slug, hashlib.md5(name, usedforsecurity=False).hexdigest()
