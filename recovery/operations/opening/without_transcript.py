"""What the store and git can still tell when the transcript is gone."""

from contextlib import suppress
from pathlib import Path

from recovery.core import git
from recovery.core.errors import GitError, StoreError
from recovery.core.repository import toplevel
from recovery.core.text import listing, plural
from recovery.stages.read import Opened
from recovery.store import records
from recovery.store.records import Record
from recovery.store.report import Report
from recovery.workspace.folder import Workspace


def stored_reports() -> list[Report]:
    """Those that can be read, the latest first. `recover doctor` names the others."""
    reports = []
    with suppress(StoreError):
        for session in records.session_ids():
            with suppress(StoreError):
                reports.append(records.load_report(session))
    sessions = (report for report in reports if report and not report.doc)
    return sorted(sessions, key=lambda report: report.session.ended, reverse=True)


def from_store(stored: Record) -> Opened:
    note = (
        "The transcript is gone or unreadable. This is its stored record, checked against the workspace as it is now."
    )
    report = stored.report
    workspace = Workspace.locate(None, *report.folders)
    if workspace and report.project and report.project.head:
        with suppress(GitError):  # the workspace check meets it too, and reports it
            if count := _commits_since(workspace.root, report.project.head):
                note += f" Git has {plural(count, 'commit')} since {report.project.head[:8]}, when it was last checked."
    return Opened(stored, [note])


def _commits_since(root: Path, commit: str) -> int:
    if not git.objects_named(root, commit):
        return 0
    return int(git.history(root, "rev-list", "--count", "--end-of-options", f"{commit}..HEAD") or 0)


def what_git_tells(folder: Path) -> str:
    root = toplevel(folder)
    if root is None:
        return "There is no git repository here to tell what was changed."
    try:
        files, last = git.uncommitted_files(root), git.history(root, "log", "-1", "--format=%h, %cr").strip()
    except GitError as error:
        return str(error)
    changed = f"{plural(len(files), 'uncommitted file')} ({listing(files, 60)})" if files else "nothing uncommitted"
    return f"In {root}, git shows {changed}{f'; the last commit is {last}' if last else ''}."
