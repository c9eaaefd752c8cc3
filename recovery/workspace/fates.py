"""Whether the files that a point names were deleted or rewritten after it was made, according to git."""

import glob
from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from recovery.core import git

DELETED, REWRITTEN = "deleted", "rewritten"
_DAY_ENDS = timedelta(hours=30)  # a session's own work may be committed after midnight
_MIN_LINES = 5  # any edit replaces most of a shorter file
_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color")


class _Change(NamedTuple):
    commit: str
    time: int
    before: str  # blobs; empty where the file is not there
    after: str


def fates(root: Path, named: Collection[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """For each file and day, `DELETED`, `REWRITTEN`, or empty. Raises `GitError`.

    A file is named as a session did: it may be absolute, on another machine, or the end of a path.
    """
    ends = {day: end for _, day in named if (end := _end_of(day))}
    names = {name for file, day in named if day in ends and (name := _slashed(file).rpartition("/")[2]).isprintable()}
    found = dict.fromkeys(named, "")
    if not (names := names - {"", ".", ".."}):
        return found
    paths = [f":(glob)**/{glob.escape(name)}" for name in sorted(names)]
    if not (changes := _changes(root, min(ends.values()), paths)):
        return found
    listed = (entry.partition("\t") for entry in git.git(root, "ls-tree", "-rz", "HEAD").split("\0"))
    now = {path: about.split()[2] for about, _, path in listed if path.rpartition("/")[2] in names}
    for file, day in named:
        path = _meant(file, root, {*changes, *now}) if day in ends else ""
        if later := [each for each in changes.get(path, ()) if each.time > ends[day]]:
            found[file, day] = _fate(root, path, later, now.get(path, ""))
    return found


def _end_of(day: str) -> int:
    try:
        return int((datetime.fromisoformat(day).replace(tzinfo=UTC) + _DAY_ENDS).timestamp())
    except (ValueError, OverflowError):
        return 0


def _slashed(file: str) -> str:
    return "/" + file.replace("\\", "/").removeprefix("./").lstrip("/")


def _meant(file: str, root: Path, paths: set[str]) -> str:
    """Empty if it could be several, or is none of the repository's."""
    if inside := Path(file).is_relative_to(root) and Path(file).relative_to(root).as_posix():
        return inside
    given = _slashed(file)
    if given[1:] in paths:
        return given[1:]
    # Another machine's path is taken only if a folder agrees too: any project has a README.md.
    fits = [path for path in paths if path.endswith(given) or ("/" in path and given.endswith(f"/{path}"))]
    return fits[0] if len(fits) == 1 else ""


def _changes(root: Path, since: int, paths: list[str]) -> dict[str, list[_Change]]:
    """By file, the newest first."""
    options = ["-z", "--raw", "--no-abbrev", "--no-renames", "--no-follow", "--no-merges", "--format=%x01%H %at"]
    changes = defaultdict(list)
    for entry in git.history(root, "log", *options, f"--since=@{max(since, 0)} +0000", "--", *paths).split("\x01")[1:]:
        head, *fields = entry.split("\0")
        commit, _, time = head.partition(" ")
        for about, path in zip(fields[::2], fields[1::2], strict=False):
            before, after = (blob if blob.strip("0") else "" for blob in about.split()[2:4])
            changes[path].append(_Change(commit, int(time or 0), before, after))
    return changes


def _fate(root: Path, path: str, later: list[_Change], now: str) -> str:
    then = later[-1].before or later[-1].after  # a session's new file may be committed days later
    if now:
        return REWRITTEN if then != now and _mostly_replaced(root, then, now) else ""
    removal = next((each for each in later if not each.after), None)
    if not removal or (root / path).exists():  # it may only be ignored now
        return ""
    renames = git.git(root, "diff-tree", "-r", "-z", "-M40%", "--name-status", "--diff-filter=R", removal.commit)
    return "" if path in renames.split("\0") else DELETED


def _mostly_replaced(root: Path, then: str, now: str) -> bool:
    """Lines that were only moved or indented are still there."""
    lines = git.git(root, "diff", *_DIFF, "-U1000000", then, now).partition("\n@@")[2].split("\n")[1:]
    old, new = ({line[1:].strip() for line in lines if line[:1] in (" ", sign)} for sign in "-+")
    old = {line for line in old if any(map(str.isalnum, line))}
    return len(old) >= _MIN_LINES and len(old & new) < len(old) / 2
