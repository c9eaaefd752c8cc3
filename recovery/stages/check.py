"""Ask of each of a session's items whether the workspace already knows it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from extractors.schema import WorkspaceCheck
from recovery.core.errors import GitError, RecoverError, StoreError
from recovery.core.options import DEFAULT_THRESHOLD
from recovery.core.redaction import redactor
from recovery.memory.projects.identity import checkout_of, project_at, project_key
from recovery.stages.read import Opened
from recovery.store.records import Record
from recovery.workspace.assessment import check_items
from recovery.workspace.claims import unverified_claims
from recovery.workspace.folder import Workspace
from recovery.workspace.project import Project
from recovery.workspace.risk import NOT_CHECKED, judge

Locate = Callable[..., Workspace | None]  # as `Workspace.locate`


@dataclass(frozen=True, slots=True)
class Checked:
    """A session as it is stored: held against its workspace, and with nobody's reviews or threshold applied."""

    record: Record
    workspace: Workspace | None


def check(opened: Opened, named: Path | None, locate: Locate = Workspace.locate) -> Checked:
    """Check a session against the folder that the user `named`, or else against its own."""
    try:
        workspace = locate(named) if named else locate(None, *_own_folders(opened))
    except (GitError, StoreError) as error:
        return _unchecked(opened.record, error)
    return check_against(opened.record, workspace)


def check_against(record: Record, workspace: Workspace | None, *, just_judged: bool = False) -> Checked:
    """`just_judged`: a model judged the items against the workspace as it is now."""
    report = record.report.model_copy(deep=True)
    # A stored record still has the failure of the run that stored it.
    report.problems = [problem for problem in report.problems if not (workspace and problem.startswith(NOT_CHECKED))]
    report.complete = not report.problems
    try:
        if workspace is None:
            for item in report.items:
                item.workspace = WorkspaceCheck(status="unchecked")
        else:
            report.project = project_at(workspace.root)
            report.state.uncommitted = list(map(redactor(), workspace.uncommitted))
            by_model = report.extractor != "offline"
            check_items(report.items, record.turns, workspace, by_model=by_model, just_judged=just_judged)
        report.state.unverified_claims = unverified_claims(record.turns, report.session.cwd, workspace)
    except (GitError, StoreError) as error:
        if workspace and not report.project:
            with suppress(GitError, StoreError):  # a known project needs no git
                report.project = Project(project_key(workspace.root), workspace.root.name, str(workspace.root))
        return _unchecked(replace(record, report=report), error)
    report.verdict, report.reason = judge(report.items, report.problems + report.doubts, DEFAULT_THRESHOLD)
    return Checked(replace(record, report=report), workspace)


def _own_folders(opened: Opened) -> list[str]:
    """Where a session's workspace may be. A stored session never moves to another project that took over its path."""
    report = opened.record.report
    folders = [*report.folders, opened.folder]
    if not (project := report.project):
        return folders
    return checkout_of(project.key, folders)


def _unchecked(record: Record, error: RecoverError) -> Checked:
    problems = [problem for problem in record.report.problems if not problem.startswith(NOT_CHECKED)]
    report = record.report.model_copy(update={"problems": [f"{NOT_CHECKED} {error}", *problems]})
    return check_against(replace(record, report=report), None)
