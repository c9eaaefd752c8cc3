"""The stored sessions that have no project because their folder is gone, and the project that each belongs to."""

import os
import shlex
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from recovery.core.files import stamp
from recovery.core.home import records_folder
from recovery.core.ids import digest
from recovery.core.repository import repository_at, toplevel
from recovery.memory import database, scratch
from recovery.memory.projects.placing import Candidate, candidates, place
from recovery.memory.sync import sync
from recovery.transcripts.discovery.scope import is_gone
from recovery.views.results.index import UnplacedFolder

_TRIED_SECONDS = 86400  # after which the same evidence is weighed again, against working trees that have moved on


class Stray(NamedTuple):
    session: str
    cwd: str
    transcript: str
    stamp: str  # of its record


def strays() -> dict[str, list[Stray]]:
    """By the folder that they ran in, newest first."""
    sync()
    # One that names no folder, such as a chat on the web, never had a project.
    query = """SELECT id, cwd, json_extract(facts, '$.transcript'), stamp FROM sessions
               WHERE project = '' AND cwd != '' ORDER BY ended DESC, id"""
    by_folder = defaultdict(list)
    with database.reading() as rows:
        for stray in map(Stray._make, rows.execute(query)):
            by_folder[stray.cwd].append(stray)
    return by_folder


def homes() -> dict[str, Path]:
    """The checkout to hold each of them against, for those that the evidence places."""
    if not (by_folder := strays()):
        return {}
    among = candidates(filter(None, [toplevel(Path.cwd())]))
    projects = digest(*sorted(map(_state, among)))
    found: dict[str, Path] = {}
    for cwd, own in by_folder.items():
        if Path(cwd).is_absolute() and not is_gone(cwd):  # it is back, or git failed there
            found |= {each.session: Path(cwd) for each in own}
        elif among and not scratch.get(tried := f"unplaced {digest(projects, *own)}"):
            placed = place(cwd, [_evidence(each) for each in own], among)
            found |= {each.session: project.root for each, project in zip(own, placed, strict=True) if project}
            if not any(placed):
                scratch.put(tried, True, _TRIED_SECONDS)
    return found


def described() -> list[UnplacedFolder]:
    """For each folder, how many sessions are left, and the command that places them once PROJECT is filled in."""
    return [
        {"folder": cwd, "sessions": len(own), "command": f"recover index {shlex.quote(cwd)} --workspace PROJECT"}
        for cwd, own in sorted(strays().items(), key=lambda pair: -len(pair[1]))
        if is_gone(cwd)
    ]


def _evidence(stray: Stray) -> Path:
    """The record tells less than the transcript, but outlives it, and holds one session only."""
    if stray.transcript.endswith((".jsonl", ".zst")) and os.path.isfile(stray.transcript):  # noqa: PTH113
        return Path(stray.transcript)
    return records_folder() / f"{stray.session}.jsonl"


def _state(project: Candidate) -> str:
    repository = repository_at(project.root)
    names = ("config", "logs/HEAD", "FETCH_HEAD")
    return digest(project.key, project.root, *(stamp(repository.shared / name) for name in names if repository))
