"""What to watch out for "here", which comes from the working tree and not from the words. Hooks import this."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from recovery.core.files import resolved
from recovery.core.repository import toplevel
from recovery.memory.places import MAIN_BRANCHES, places_of
from recovery.memory.points import Point
from recovery.memory.standing import Standing

MAX_FILES = 200
RECENT_COMMITS = 5
_FILES_NAMED = 3

_CAUTION = re.compile(
    r"\b(?:watch[ -]?outs?|look out|careful|aware|beware|gotchas?|pitfalls?|caveats?|traps?|risks?|in mind|know"
    r"|worry|avoid|remember|heads[ -]up|warnings?|surprises|important)\b"
)
_FILLER = re.compile(
    r"\b(?:what|whats|s|which|is|are|there|any|anything|some|something|things?|should|shall|must|do|does|need|needs"
    r"|have|i|we|me|us|my|our|you|to|be|of|for|about|with|in|on|at|a|an|the|this|these|that|it|and|or|here|now|keep"
    r"|bear|tell|show|before|when|while|start|starting|work|working|edit|editing|touch|touching|changes?|changing"
    r"|continue|code|files?|folder|directory|branch|area|repo|repository|project|current|known|else|around|please)\b"
)


class Here(NamedTuple):
    """Paths are relative to the project's root."""

    files: Sequence[str] = ()
    folders: Sequence[str] = ()
    branch: str = ""
    source: str = ""  # where the files come from, when nobody named them

    def describe(self) -> str:
        files = ", ".join(self.files[:_FILES_NAMED])
        if len(self.files) > _FILES_NAMED:
            files += f" and {len(self.files) - _FILES_NAMED} more"
        parts = [f"{self.source} ({files})" if self.source else files] if files else []
        parts += [f"the folder {folder}" for folder in self.folders]
        parts += [f"the branch {self.branch}"] if self.branch else []
        return "; ".join(parts) or "the whole project"


def is_vague(query: str) -> bool:
    """Whether a query is empty, or asks for cautions and names no subject."""
    rest, cautions = _CAUTION.subn(" ", query.lower())
    return not query.strip() or bool(cautions and not re.search(r"\w", _FILLER.sub(" ", rest)))


def locate(folder: Path, named: Sequence[str] = ()) -> Here:
    """The named paths; else the changed files, the folder and the branch; else the files of the latest commits."""
    from recovery.core import git

    folder = resolved(folder)
    root = resolved(toplevel(folder) or folder)
    if named:
        paths = [_within(root, folder, name) for name in named]
        folders = [path for path in paths if (root / path).is_dir()]
        return Here([path for path in paths if path not in folders], [path for path in folders if path != "."])
    folders = [] if folder == root else [_within(root, folder, ".")]
    branch = git.git(root, "branch", "--show-current").strip() if toplevel(root) else ""
    branch = "" if branch in MAIN_BRANCHES else branch
    files, source = [_within(root, folder, file) for file in git.uncommitted_files(folder)[:MAX_FILES]], "changed files"
    if not files and not folders:
        listed = git.history(
            root, "log", f"-{RECENT_COMMITS}", "--no-merges", "--no-renames", "--format=", "--name-only", "-z"
        )
        files, source = list(dict.fromkeys(filter(None, listed.split("\0"))))[:MAX_FILES], "files of the latest commits"
    return Here(files, folders, branch, source)


def touching(
    memory: Standing,
    here: Here,
    wanted: Callable[[Point], bool],
    limit: int,
    *,
    loosely: bool = True,
    excerpts: bool = False,
) -> list[tuple[Point, float]]:
    """The standing items that touch a place most, with scores from 0 to 1. Decisions come last."""
    places = places_of(here.files, here.folders, here.branch, loosely=loosely)
    found = memory.points_at(places, wanted, limit, excerpts=excerpts)
    return sorted(found, key=lambda pair: pair[0]["kind"] == "decision")


def _within(root: Path, folder: Path, name: str) -> str:
    """A path as given from `folder`, or from the root if only that exists."""
    path = folder / name if (folder / name).exists() or not (root / name).exists() else root / name
    path = resolved(path)
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
