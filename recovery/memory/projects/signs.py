"""The signs by which a checkout is known again. Hooks import this, so it imports next to nothing.

All but `path` and `head` are digests, so a remote's credentials cannot be stored, and a forgotten project can be
recognised without saying where it was. The digest of a root commit, a remote or a path is the key that it would give.
"""

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from recovery.core.ids import ID_LENGTH, digest
from recovery.core.repository import Repository, address, repository_at

_NEVER_ITS_OWN = ("upstream", "template", "starter")  # names of remotes
_NETWORK = re.compile(r"(?!file:)[^/\\]{2,}:")


class Signs(NamedTuple):
    path: str  # the checkout's root, or the folder; empty once the project is forgotten
    place: str  # of the path
    birth: str = ""  # of the git directory; empty outside a repository
    origin: str = ""
    name: str = ""  # of the origin's last part, which a fork shares
    remotes: tuple[str, ...] = ()
    root: str = ""  # of the first commit; empty before it, and in a shallow clone
    head: str = ""  # the start of the commit that was checked out


def sign_of(value: object) -> str:
    return digest("project", value)


def birth_of(repository: Repository) -> str:
    born = repository.birth()
    return digest("birth", *born) if any(born) else digest("birth", repository.shared)


def from_files(folder: Path) -> Signs:
    """The signs that can be read without starting git: all but `root` and `head`."""
    if not (repository := repository_at(folder)):
        path = os.path.realpath(folder)
        return Signs(path, sign_of(path))
    url = origin_of(repository)
    origin = _address(url, repository) if url else ""
    return Signs(
        path=str(repository.root),
        place=sign_of(repository.root),
        birth=birth_of(repository),
        origin=origin and sign_of(origin),
        name=origin and sign_of(origin.rpartition("/")[2]),
        remotes=tuple(sorted({sign_of(_address(each, repository)) for each in repository.remotes().values()})),
    )


def with_history(signs: Signs) -> Signs:
    """Add `root` and `head`. Raises `GitError`."""
    from recovery.core import git

    repository = repository_at(Path(signs.path))
    if not repository or not (head := git.head(repository.root)):
        return signs
    root = "" if repository.is_shallow() else root_of(repository.root, head)
    return signs._replace(root=root, head=head[:ID_LENGTH])


@lru_cache(maxsize=64)
def root_of(checkout: Path, commit: str) -> str:
    """The sign of a commit's oldest ancestor. Finding it walks the whole history."""
    from recovery.core.git import git

    return sign_of(git(checkout, "rev-list", "--first-parent", "--max-parents=0", commit, "--").strip())


def origin_of(repository: Repository) -> str:
    """The address of the remote where the project itself lives."""
    remotes = repository.remotes()
    own = [url for name, url in remotes.items() if name not in _NEVER_ITS_OWN]
    return remotes.get("origin") or (own[0] if len(own) == 1 else "")


def local_source(repository: Repository) -> Path | None:
    """The checkout on this machine that is its origin, if one is."""
    url = origin_of(repository)
    if not url or _NETWORK.match(url):
        return None
    path = _local_path(url, repository)
    source = repository_at(path)
    return source.root if source and path in (source.root, source.shared) else None


def _address(url: str, repository: Repository) -> str:
    return address(url if _NETWORK.match(url) else str(_local_path(url, repository)).removesuffix("/.git"))


def _local_path(url: str, repository: Repository) -> Path:
    return Path(os.path.realpath(repository.root / url.removeprefix("file://")))
