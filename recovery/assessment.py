"""Hold a session against its workspace, and give the verdict."""

from dataclasses import replace

from extractors.schema import WorkspaceCheck
from extractors.turns import Turn
from recovery.redaction import redactor
from recovery.report import Report
from recovery.store.records import Record
from recovery.verdict import judge
from recovery.workspace.check import NoteIndex, check_item
from recovery.workspace.folder import Workspace
from recovery.workspace.sources import gather


def assess(record: Record, workspace: Workspace | None, threshold: float) -> Record:
    report = record.report.model_copy(deep=True)
    if workspace is None:
        for item in report.items:
            item.workspace = WorkspaceCheck(status="unchecked")
    else:
        report.project = workspace.project
        report.state.uncommitted = workspace.uncommitted
        if report.items:
            index = NoteIndex(gather(workspace, workspace.resolve(_files(record.turns))))
            for item in report.items:
                item.workspace = check_item(item, index)
        _redact_workspace_words(report)
    report.verdict, report.reason = judge(report.items, report.problems + report.doubts, threshold)
    return replace(record, report=report)


def _redact_workspace_words(report: Report) -> None:
    redact = redactor()
    report.state.uncommitted = [redact(file) for file in report.state.uncommitted]
    for check in (item.workspace for item in report.items):
        check.where, check.passage = redact(check.where), redact(check.passage)
        check.conflict = check.conflict and redact(check.conflict)


def _files(turns: list[Turn]) -> list[str]:
    """The files that the session edited, then those that it read."""
    calls = sorted((turn.tool for turn in reversed(turns) if turn.tool), key=lambda call: call.action != "edit")
    return list(dict.fromkeys(file for call in calls for file in call.files))
