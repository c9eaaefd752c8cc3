"""What git's own files say of a folder. Hooks import this, and it starts no program."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_MAX_LINE = 4096
_MAX_FILE = 1 << 20
_OLDEST_FILES = ("description", "info/exclude")  # `git init` writes them, and git never does again


class Repository(NamedTuple):
    root: Path  # of the checkout
    private: Path  # the git directory of this worktree
    shared: Path  # the git directory that all its worktrees share

    def birth(self) -> tuple[int, int]:
        """The inode and time of a file as old as the repository: the same after a rename, and not in a copy."""
        for name in _OLDEST_FILES:
            with suppress(OSError):
                status = (self.shared / name).stat()
                return status.st_ino, status.st_mtime_ns
        return 0, 0

    def is_shallow(self) -> bool:
        return os.path.lexists(self.shared / "shallow")

    def remotes(self) -> dict[str, str]:
        """The address of each remote, by name, as the repository's own settings have it."""
        sections = re.findall(
            r'^[ \t]*\[remote "(.*)"\]((?:\n(?![ \t]*\[).*)*)', _text(self.shared / "config"), re.MULTILINE
        )
        urls = ((name, re.search(r"^[ \t]*url\s*=\s*(.*\S)", body, re.MULTILINE)) for name, body in sections)
        return {name: url[1].strip('"').replace("\\\\", "\\") for name, url in urls if url}

    def branches(self) -> set[str]:
        """The names of its own branches and of its remotes'."""
        refs = [path.relative_to(self.shared).as_posix() for path in self.shared.glob("refs/**/*")]
        return set(
            re.findall(r"refs/(?:heads|remotes/[^/\n]+)/(.+)", "\n".join([_text(self.shared / "packed-refs"), *refs]))
        )

    def worktrees(self) -> list[Path]:
        """The root of every checkout, those that were deleted and not yet pruned among them."""
        links = [link.parent / target for link in self.shared.glob("worktrees/*/gitdir") if (target := line_of(link))]
        return [marker.resolve().parent for marker in (self.shared, *links) if marker.name == ".git"]

    def first_commits(self) -> list[str]:
        """The commits with no parent that were made here, oldest first, for as long as git remembers them."""
        return re.findall(r"^\w+ (\w+) .*\tcommit \(initial\)", _text(self.shared / "logs/HEAD"), re.MULTILINE)

    def first_checked_out(self) -> str:
        """The commit at which it was cloned; empty if it was not."""
        cloned = re.match(r"\w+ (\w+) .*\tclone: ", line_of(self.shared / "logs/HEAD"))
        return cloned[1] if cloned else ""


def repository_at(folder: Path) -> Repository | None:
    """Find the checkout around a folder, as git would. A damaged one is found too, so that git can say what ails it."""
    folder = Path(os.path.realpath(folder))
    ceilings = os.environ.get("GIT_CEILING_DIRECTORIES", "").split(os.pathsep)
    for root in (folder, *folder.parents):
        if root != folder and str(root) in ceilings:
            break
        if private := _git_directory(root):
            return Repository(root, private, Path(os.path.realpath(private / line_of(private / "commondir"))))
        if os.path.ismount(root) and "GIT_DISCOVERY_ACROSS_FILESYSTEM" not in os.environ:
            break
    return None


def toplevel(folder: Path) -> Path | None:
    """The root of the checkout around a folder; None outside a repository."""
    repository = repository_at(folder)
    return repository.root if repository else None


def address(url: str) -> str:
    """A remote as host/path: the same over ssh and https, and without credentials."""
    return re.sub(r"^[\w+]+://|[^/@]*@|\.git/?$|/$", "", url).replace(":", "/").lower()


def line_of(path: Path) -> str:
    """The content of one of git's one-line files; empty if there is none."""
    return _text(path, _MAX_LINE).strip()


def _text(path: Path, size: int = _MAX_FILE) -> str:
    with suppress(OSError, ValueError), path.open("rb") as file:
        return os.fsdecode(file.read(size).partition(b"\0")[0]).replace("\r\n", "\n")
    return ""


def _git_directory(root: Path) -> Path | None:
    marker = root / ".git"
    if any(os.path.lexists(marker / name) for name in ("HEAD", "objects")):
        return marker
    if os.path.isdir(marker):  # noqa: PTH112 - never raises
        return None if os.access(marker, os.X_OK) else marker
    if os.path.isfile(marker) and (link := line_of(marker)).startswith("gitdir:"):  # noqa: PTH113
        return root / link.removeprefix("gitdir:").strip()  # a worktree or a submodule
    named, tree = os.environ.get("GIT_DIR"), os.environ.get("GIT_WORK_TREE")
    return Path(named).absolute() if named and tree and os.path.realpath(tree) == str(root) else None
