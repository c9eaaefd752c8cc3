"""What the store holds of the project in a folder, which may be gone."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from recovery.core.errors import StoreError
from recovery.core.files import resolved
from recovery.core.repository import toplevel
from recovery.memory.projects.identity import project_key
from recovery.memory.projects.known import Known
from recovery.memory.projects.merging import merged_into
from recovery.memory.projects.signs import sign_of
from recovery.store import records
from recovery.store.report import Report


class Selection(NamedTuple):
    keys: list[str]  # several, if the folder became a repository or was cloned again
    sessions: list[str]
    unreadable: list[str]  # errors for the records whose project is not known


def select_project(folder: Path) -> Selection:
    folder = resolved(folder.expanduser())
    keys = []
    if folder.is_dir():
        folder, keys = toplevel(folder) or folder, [project_key(folder)]
    reports: list[Report] = []
    unreadable = []
    for session in records.session_ids():
        try:
            reports += filter(None, [records.load_report(session)])
        except StoreError as error:
            unreadable.append(str(error))
    keys += [report.project.key for report in reports if report.project and report.project.root == str(folder)]
    known = Known()
    if not folder.is_dir():
        keys += [each.key for each in known.sightings if each.signs.place == sign_of(folder)]
    elif sign_of(folder) in known.unsigned:  # from before its first commit
        keys.append(sign_of(folder))
    keys += [former for key in keys for former in merged_into(key, known)]
    sessions = [
        report.session.id
        for report in reports
        if (report.project.key in keys if report.project else _ran_in(folder, report))
    ]
    return Selection(list(dict.fromkeys(keys)), sessions, unreadable)


def _ran_in(folder: Path, report: Report) -> bool:
    cwd = Path(report.session.cwd)
    with suppress(OSError, ValueError):  # a transcript may hold any text here
        return cwd.is_absolute() and resolved(cwd).is_relative_to(folder)
    return False
