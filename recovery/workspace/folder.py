"""The folder that a session worked in, as it is now."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from recovery.core import git
from recovery.core.errors import UsageError
from recovery.core.repository import toplevel

MAX_FILES_WITHOUT_GIT = 20_000
_NEVER_WALKED = {"node_modules", "__pycache__", "venv", "target", "dist", "build", "vendor"}


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def locate(cls, named: Path | None, *known: str) -> "Workspace | None":
        """The folder that the user named, else the repository around the first known one that is still there."""
        if named is not None:
            if not named.is_dir():
                raise UsageError(f"{named} is not a folder. Give --workspace the folder that the session worked in.")
            return cls(named.resolve())
        for folder in map(Path, known):
            if folder.is_absolute() and os.path.isdir(folder):  # noqa: PTH112 - never raises, whatever a transcript says
                return cls(toplevel(folder) or folder)
        return None

    @cached_property
    def uncommitted(self) -> list[str]:
        return git.uncommitted_files(self.root)

    @cached_property
    def branch(self) -> str:
        """Empty outside a repository, and on a detached HEAD."""
        return git.history(self.root, "branch", "--show-current").strip()

    @cached_property
    def files(self) -> list[str]:
        """Every file that a clone or a commit would keep: a git-ignored note is not safe."""
        return list(dict.fromkeys(git.tracked_files(self.root) + self.uncommitted)) or self._walk()

    def resolve(self, paths: Iterable[str]) -> list[str]:
        """Our files for a session's paths, which may come from another machine, worktree or subfolder."""
        found = []
        for path in paths:
            path = "/" + path.replace("\\", "/").removeprefix("./")
            namesakes = self._by_name.get(path.rpartition("/")[2], [])
            inside = [file for file in namesakes if path.endswith(f"/{file}")]
            around = [file for file in namesakes if file.endswith(path)]
            found += [max(inside, key=len)] if inside else around[:3]
        return list(dict.fromkeys(found))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for file in self.files:
            by_name[file.rpartition("/")[2]].append(file)
        return by_name

    def _walk(self) -> list[str]:
        files: list[str] = []
        for folder, subfolders, names in os.walk(self.root):
            subfolders[:] = sorted(name for name in subfolders if name[0] != "." and name not in _NEVER_WALKED)
            files += [Path(folder, name).relative_to(self.root).as_posix() for name in sorted(names)]
            if len(files) > MAX_FILES_WITHOUT_GIT:
                break
        return files
