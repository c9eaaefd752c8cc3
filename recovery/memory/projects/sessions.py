"""The sessions on this machine that belong to a project."""

import math
import time
from collections import defaultdict
from pathlib import Path

from recovery.core.files import resolved
from recovery.memory.projects.placing import Candidate, candidates, place
from recovery.transcripts.discovery.listing import Found, all_sessions, without_copies
from recovery.transcripts.discovery.scope import Scope, is_gone

_SAMPLE = 3  # of a folder's sessions, so that listing does not read every transcript on the machine


def project_sessions(folder: Path, deadline: float = math.inf) -> list[Found]:
    """The sessions of the project around `folder`, newest first. A deadline drops the oldest, and moved folders'."""
    scope = Scope(folder)
    ours: list[Found] = []
    elsewhere: dict[str, list[Found]] = defaultdict(list)
    for found in all_sessions(scope.folders, deadline):
        if scope.holds(found.head.cwd) or found.head.alias in scope.aliases:
            ours.append(found)
        else:
            elsewhere[found.head.cwd].append(found)
    gone = {cwd: sessions for cwd, sessions in elsewhere.items() if is_gone(cwd)}
    own, among = candidates([scope.root], stored=False) if gone else [], list[Candidate]()
    for cwd, sessions in gone.items():
        files = [None if found.selector else found.file.path for found in sessions]
        # The other projects are weighed only where this one has a claim.
        if time.monotonic() < deadline and any(place(cwd, files, own, sample=_SAMPLE, deadline=deadline)):
            among = among or candidates([scope.root, *(Path(each) for each in elsewhere if each and each not in gone)])
            placed = place(cwd, files, among, sample=_SAMPLE, deadline=deadline)
            ours += [found for found, to in zip(sessions, placed, strict=True) if to and to.root == scope.root]
    return sorted(without_copies(ours), key=lambda found: -found.modified)


def sessions_run_in(folder: Path) -> list[Found]:
    """A project's sessions; for any other folder, those that ran in it or below it."""
    sessions = project_sessions(folder)
    if (folder / ".git").exists():
        return sessions
    return [found for found in sessions if Path(found.head.cwd).is_relative_to(resolved(folder))]
