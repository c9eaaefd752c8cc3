"""A folder's project key, remembered, because finding it walks the history. Hooks import this."""

import json
from contextlib import suppress
from pathlib import Path

from recovery.core.errors import GitError, StoreError
from recovery.core.files import stamp, write_atomically
from recovery.core.home import cache_folder
from recovery.core.ids import digest


def checkout_root(folder: Path) -> Path | None:
    """Found without running git."""
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def project_key(folder: Path) -> str:
    """The same as `identify(folder).key`, without running git unless HEAD or the repository's settings moved.

    When a folder's key has changed, what it held before its first commit is carried over.
    """
    folder = folder.resolve()
    root = checkout_root(folder)
    version = _version(root) if root else ""
    entry = cache_folder("projects") / f"{digest(root or folder)}.json"
    key = None
    with suppress(OSError, ValueError, TypeError):
        cached_version, key = json.loads(entry.read_bytes())
        if cached_version == version:
            return str(key)

    from recovery.core.git import seconds_left
    from recovery.memory.projects.carry_over import carry_over
    from recovery.workspace.project import identify

    try:
        project = identify(folder)
    except GitError:
        return str(key or digest("project", root or folder))
    answered = seconds_left() > 0
    # With no commit yet, or no answer from git, the key will change: it is noted, and asked for again.
    settled = (project.head and answered) or not root
    with suppress(StoreError):
        if answered and project.key != key:
            carry_over(project)
        noted = [version if settled else None, project.key if answered or settled else None]
        write_atomically(entry, json.dumps(noted).encode(), sync=False)
    return project.key


def _version(root: Path) -> str:
    # A commit keeps the root commit, so only a checkout, a new remote or a deepened clone counts.
    git = root / ".git"
    with suppress(OSError):
        if git.is_file():  # a worktree or a submodule
            git = root / git.read_text(encoding="utf-8", errors="replace").removeprefix("gitdir:").strip()
    return digest(*(stamp(git / name) for name in ("HEAD", "ORIG_HEAD", "config", "shallow")))
