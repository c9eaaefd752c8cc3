"""Which project a folder belongs to. Worktrees and moved clones are one project."""

import re
from dataclasses import dataclass
from pathlib import Path

from recovery.core.git import git, history
from recovery.core.ids import digest
from recovery.core.repository import toplevel


@dataclass(frozen=True, slots=True)
class Project:
    key: str  # from the root commit, else the remote, else the path
    name: str
    root: str = ""
    head: str = ""  # the commit at which the items were checked


def identify(folder: Path) -> Project:
    root = toplevel(folder)
    if root is None:
        root = folder.resolve()
        return Project(digest("project", root), root.name, str(root))
    shallow, _, head = history(root, "rev-parse", "--is-shallow-repository", "HEAD").partition("\n")
    head = head.strip().removeprefix("HEAD")
    # A shallow clone's oldest commit is not its root.
    root_commit = history(root, "rev-list", "--first-parent", "--max-parents=0", "HEAD") if shallow == "false" else ""
    identity = root_commit.strip() or _remote(root) or root
    return Project(digest("project", identity), root.name, str(root), head.strip())


def _remote(root: Path) -> str:
    """The origin as host/path, the same over ssh and https, and without credentials."""
    url = git(root, "config", "--default=", "remote.origin.url").strip()
    return re.sub(r"^\w+://|[^/@]*@|\.git/?$|/$", "", url).replace(":", "/").lower()
