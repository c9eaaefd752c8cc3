"""Tells a file and its line from a question."""

import os
import re
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from recovery.core import git
from recovery.core.errors import NotFoundError, UsageError
from recovery.core.repository import toplevel
from recovery.core.text import listing

# Editors and compilers add a column or a range, and the web's viewers write #L12.
_WITH_LINE = re.compile(r"(.+?)(?::|#L)(\d{1,12})(?:[:-]L?\d+)?:?")
_LIKE_A_FILE = re.compile(r"(?!\w+://)\S*(?:\.[A-Za-z]\w*|/[^\s/]+)")


class Place(NamedTuple):
    root: Path
    file: str  # from the root, with forward slashes
    line: int | None


def place_in(text: str, folder: Path) -> Place | None:
    """None if the text is a question. A name with a line is one only if it does not look like a file's."""
    root = (toplevel(folder) or folder).resolve()
    numbered = _WITH_LINE.fullmatch(text)
    name, line = (numbered[1], int(numbered[2])) if numbered else (text, None)
    slashed = name.replace("\\", "/")
    for path in (start / os.path.expanduser(each) for each in (name, slashed) for start in (folder, root)):  # noqa: PTH111
        if os.path.isfile(path):  # noqa: PTH113 - never raises
            return _inside(root, path.resolve(), line)
    if not _LIKE_A_FILE.fullmatch(slashed):
        return None
    files = _ending_alike(slashed.removeprefix("./"), git.tracked_files(root))
    files = [file for file in files if (root / file).is_file()]
    if len(files) == 1:
        return _inside(root, (root / files[0]).resolve(), line)
    if line is None:
        return None
    if files:
        raise UsageError(f"{name} may be {listing(files, 300)}. Give more of its path.")
    raise NotFoundError(f"There is no file {name} in {root}. Check the path, or ask in words: recover why QUESTION")


def looks_like_a_path(text: str) -> bool:
    return bool(re.fullmatch(r"[^\s:]*[/\\][^\s:]*\.\w+", text))


def _inside(root: Path, path: Path, line: int | None) -> Place:
    if not path.is_relative_to(root):
        raise UsageError(f"{path} is not in the project at {root}. Ask from its own project's folder.")
    root = toplevel(path.parent) or root  # a submodule has a history of its own
    return Place(root, path.relative_to(root).as_posix(), line)


def _ending_alike(name: str, files: list[str]) -> list[str]:
    if PureWindowsPath(name).drive:  # of a checkout on another machine
        return sorted((file for file in files if name.endswith(f"/{file}")), key=len)[-1:]
    return [file for file in files if f"/{file}".endswith(f"/{name}")]
