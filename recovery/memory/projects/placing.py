"""Which project a session belongs to when the folder that it ran in is gone: a deleted worktree, or a former name."""

import math
import os
import re
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from recovery.core import git
from recovery.core.errors import GitError
from recovery.core.repository import address, repository_at, toplevel
from recovery.memory.projects.identity import project_key
from recovery.memory.projects.known import Known
from recovery.memory.projects.signs import sign_of
from recovery.transcripts.discovery.traces import Traces

ENOUGH = 2  # one strong sign, or two weak ones
_SEVERAL = 3  # every project has a README.md, and one missing file or commit may have been deleted
_COMMON_BRANCHES = {"main", "master", "develop", "dev", "trunk", "staging", "production", "next", "release", "HEAD"}


class Candidate:
    """A project that is on this machine."""

    def __init__(self, key: str, root: Path, places: set[str]) -> None:
        self.key, self.root, self._places = key, root, places
        self._repository = repository_at(root)

    def support(self, cwd: str, traces: Traces) -> int:
        """How much speaks for a session having run in this project, less what speaks against."""
        signs = [self._by_folder(cwd), self._by_files(cwd, traces), self._by_remote(traces), self._by_branch(traces)]
        # Only commits need git, so they are looked up only to confirm or refute.
        return sum(signs) + (self._by_commits(traces) if max(signs) > 0 else 0)

    def _by_folder(self, cwd: str) -> int:
        if sign_of(cwd) in self._places or Path(cwd) in self._worktrees:
            return 2
        inside = self._repository and "\0" not in cwd and Path(cwd).is_absolute() and toplevel(Path(cwd)) == self.root
        return int(bool(inside) or _parts(cwd)[-1] == self.root.name)

    def _by_files(self, cwd: str, traces: Traces) -> int:
        parts = _parts(cwd)
        # It may have run in a subfolder.
        folders = filter(os.path.isdir, (self.root.joinpath(*parts[start:]) for start in range(len(parts), 0, -1)))
        there = ([name for name in traces.files if os.access(folder / name, os.F_OK)] for folder in folders)
        here: list[str] = max(there, key=len, default=[])
        if 2 * len(here) > len(traces.files):
            return 2 if sum("/" in name for name in here) >= _SEVERAL else 1
        return -2 if len(traces.files) >= _SEVERAL and 4 * len(here) < len(traces.files) else 0

    def _by_remote(self, traces: Traces) -> int:
        if not self._remotes or not traces.remotes:
            return 0
        return 2 if traces.remotes & self._remotes else -3  # a starter gives two projects its files and commits

    def _by_branch(self, traces: Traces) -> int:
        return int(bool((traces.branches - _COMMON_BRANCHES) & self._branches))

    def _by_commits(self, traces: Traces) -> int:
        if not traces.commits or not self._repository:
            return 0
        with suppress(GitError):  # the workspace check reports it
            if found := len(git.objects_named(self.root, *traces.commits)):
                return min(found, 2)  # one short hash can match by chance
            return -1 if len(traces.commits) >= _SEVERAL and not self._repository.is_shallow() else 0
        return 0

    @cached_property
    def _remotes(self) -> set[str]:
        return set(map(address, self._repository.remotes().values())) if self._repository else set()

    @cached_property
    def _branches(self) -> set[str]:
        return self._repository.branches() if self._repository else set()

    @cached_property
    def _worktrees(self) -> list[Path]:
        return self._repository.worktrees() if self._repository else []


def candidates(folders: Iterable[Path] = (), *, stored: bool = True) -> list[Candidate]:
    """One checkout of each project: of those around `folders`, and of the `stored` ones that are on this machine."""
    known, roots = Known(), dict[str, Path]()
    places = [(each.signs.path, each.key) for each in known.sightings]
    places += [(record.root, record.key) for record in known.records]
    there = [*folders, *(Path(path) for path in dict(places) if stored and os.path.isdir(path))]  # noqa: PTH112
    for root in dict.fromkeys(toplevel(folder) or folder for folder in there):
        with suppress(GitError):  # nothing could be checked against it
            roots.setdefault(project_key(root), root)
    seen = {(sign_of(path), key) for path, key in places} | {(each.signs.place, each.key) for each in known.sightings}
    return [Candidate(key, root, {place for place, own in seen if own == key}) for key, root in roots.items()]


def place(
    cwd: str,
    transcripts: Sequence[Path | None],
    among: Sequence[Candidate],
    *,
    sample: int | None = None,
    deadline: float = math.inf,
) -> list[Candidate | None]:
    """The project of each session that ran in `cwd`, or None where the evidence is too weak or fits two alike.

    A session that tells too little goes with the folder's others, if they agree and nothing in it speaks against them.
    So does one with no transcript of its own to read. With `sample`, only so many are read, unless they disagree.
    """
    step = math.ceil(len(transcripts) / sample) if sample and transcripts else 1
    supports: list[list[int]] = []
    for number, path in enumerate(transcripts):
        wanted = number % step == 0 and (not number or time.monotonic() < deadline)
        traces = Traces(path if wanted else None, cwd)
        supports.append([each.support(cwd, traces) if wanted else 0 for each in among])
    winners = [_winner(each) for each in supports]
    if len(agreed := {winner for winner in winners if winner is not None}) == 1:
        [only] = agreed
        winners = [only if each[only] >= 0 and each[only] == max(each) else None for each in supports]
    if agreed and step > 1 and None in winners:
        return place(cwd, transcripts, among, deadline=deadline)
    return [None if winner is None else among[winner] for winner in winners]


def _winner(supports: list[int]) -> int | None:
    best = max(supports, default=0)
    return supports.index(best) if best >= ENOUGH and supports.count(best) == 1 else None


def _parts(cwd: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", cwd) if part not in ("", ".", "..")] or [""]
