"""A folder's project key, remembered, because finding it walks the history. Hooks import this."""

import json
from contextlib import suppress
from pathlib import Path

from recovery.errors import StoreError
from recovery.ids import digest
from recovery.store.files import stamp, write_atomically
from recovery.store.home import cache_folder


def project_key(folder: Path) -> str:
    """The same as `identify(folder).key`, without running git unless HEAD or the repository's settings moved."""
    folder = folder.resolve()
    root = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
    version = _version(root) if root else ""
    entry = cache_folder("projects") / f"{digest(root or folder)}.json"
    with suppress(OSError, ValueError, TypeError):
        cached_version, key = json.loads(entry.read_bytes())
        if cached_version == version:
            return str(key)

    from recovery.workspace.git import seconds_left
    from recovery.workspace.project import identify

    project = identify(folder)
    # If git did not answer, the key is the path's, and must not outlive the trouble.
    if (project.head and seconds_left() > 0) or not root:
        with suppress(StoreError):
            write_atomically(entry, json.dumps([version, project.key]).encode(), sync=False)
    return project.key


def _version(root: Path) -> str:
    # A commit keeps the root commit, so only a checkout, a new remote or a deepened clone counts.
    git = root / ".git"
    with suppress(OSError):
        if git.is_file():  # a worktree or a submodule
            git = root / git.read_text(encoding="utf-8", errors="replace").removeprefix("gitdir:").strip()
    return digest(*(stamp(git / name) for name in ("HEAD", "ORIG_HEAD", "config", "shallow")))
