"""What git says of a line: the commit that wrote it, and the lines that came with it."""

import codecs
import re
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from recovery.continuity.why.place import Place
from recovery.continuity.why.results import Commit
from recovery.core import git
from recovery.core.encoding import decode
from recovery.core.errors import UsageError
from recovery.core.redaction import redact
from recovery.core.repository import repository_at
from recovery.core.text import plural

AROUND = 8  # lines each way
_TRAILERS = re.compile(r"(?:^|\n\n)(?:\w+(?:-\w+)+: .*\n?)+\Z")


class Change(NamedTuple):
    """Times are in seconds since 1970."""

    names: tuple[str, ...]  # the file's, now and then
    text: str  # of the line
    lines: list[str]  # it and the neighbours that came with it, nearest first
    commit: Commit | None = None
    since: float = 0  # when the file had last been committed before
    authored: float = float("inf")
    committed: float = float("inf")  # later than that, after a rebase or an amendment
    cut_off: bool = False  # a shallow clone ends here, so the line may be older


class _Blamed(NamedTuple):
    commit: str  # empty if there is none yet
    name: str


def change_at(place: Place) -> Change:
    """The change that wrote the line, whatever was renamed or indented since. With no line, the one that added the file."""
    root, file, line = place
    if line is None:
        added = git.history(
            root, "log", "-z", "--follow", "--diff-filter=A", "--format=%H", "--name-only", *_only(file)
        )
        commit, name = [*added.split("\0"), ""][:2]
        change = Change((file,), "", [])
        return _with_commit(root, change, _Blamed(commit, name.lstrip("\n") or file))

    lines = _lines(root / file)
    if not 1 <= line <= len(lines):
        raise UsageError(f"{file} has {plural(len(lines), 'line')}, so no line {line}. Give another, or none.")
    first, last = max(line - AROUND, 1), min(line + AROUND, len(lines))
    blamed = _blame(root, file, first, last)
    own = blamed[line]
    sides = (range(line, last + 1), range(line - 1, first - 1, -1))
    together = [number for side in sides for number in takewhile(lambda n: blamed[n].commit == own.commit, side)]
    nearest = sorted(together, key=lambda number: abs(number - line))
    return _with_commit(root, Change((file,), lines[line - 1], [lines[number - 1] for number in nearest]), own)


def _lines(path: Path) -> list[str]:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path} ({error.strerror}). Check its permissions.") from error
    if b"\0" in content[:8000]:  # as git tells
        raise UsageError(f"{path} is not plain text, so it has no lines. Give it with no line.")
    return decode(content).removesuffix("\n").split("\n") if content else []


def _blame(root: Path, file: str, first: int, last: int) -> dict[int, _Blamed]:
    found = dict.fromkeys(range(first, last + 1), _Blamed("", file))
    if not git.head(root) or not git.git(root, "ls-files", *_only(file)):
        return found
    options = ("--line-porcelain", "--no-textconv", "-w", "-M", "-C", f"-L{first},{last}")
    for block in re.split(r"\n\t.*\n", git.git(root, "blame", *options, "--", file))[:-1]:
        commit, _, number = block.split(maxsplit=3)[:3]
        name = block.rpartition("\nfilename ")[2]
        if name.startswith('"'):
            name = codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode(errors="replace")
        found[int(number)] = _Blamed(commit if commit.strip("0") else "", name)
    return found


def _with_commit(root: Path, change: Change, blamed: _Blamed) -> Change:
    before = ("-2", blamed.commit) if blamed.commit else ("-1",)
    times = git.history(root, "log", "--format=%at", *before, *_only(blamed.name)).split()[bool(blamed.commit) :]
    change = change._replace(names=tuple({*change.names, blamed.name}), since=float(times[0]) if times else 0)
    if not blamed.commit:
        return change
    shown = git.git(root, "log", "-1", "--format=%at%x00%ct%x00%P%x00%an%x00%s%x00%b", blamed.commit)
    authored, committed, parents, author, subject, body = shown.split("\0", 5)
    commit = Commit(
        hash=blamed.commit,
        author=author,
        date=datetime.fromtimestamp(int(authored), UTC).date().isoformat(),
        subject=redact(subject),
        body=redact(_TRAILERS.sub("", body.strip())),
    )
    cut_off = not parents and bool((repository := repository_at(root)) and repository.is_shallow())
    return change._replace(commit=commit, authored=int(authored), committed=int(committed), cut_off=cut_off)


def _only(file: str) -> tuple[str, str]:
    return "--", f":(literal){file}"
