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
from recovery.workspace.markers import honour_markers
from recovery.workspace.sources import gather


def assess(record: Record, workspace: Workspace | None, threshold: float, *, just_judged: bool = False) -> Record:
    report = record.report.model_copy(deep=True)
    if workspace is None:
        for item in report.items:
            item.workspace = WorkspaceCheck(status="unchecked")
    else:
        report.project = workspace.project
        report.state.uncommitted = workspace.uncommitted
        if report.items:
            index = note_index(record, workspace)
            for item in report.items:
                if not just_judged or item.workspace.status == "unchecked":
                    item.workspace = check_item(item, index)
            honour_markers(report.items, workspace)
        _redact_workspace_words(report)
    report.verdict, report.reason = judge(report.items, report.problems + report.doubts, threshold)
    return replace(record, report=report)


class _SteadyIndex(NoteIndex):
    """Ties fall the same way in every process, whatever its hash seed: a request is named by its passages."""

    def coverage(self, wanted: set[str]) -> dict[int, float]:
        return {number: round(share, 9) for number, share in sorted(super().coverage(wanted).items())}


def note_index(record: Record, workspace: Workspace | None) -> NoteIndex:
    notes = gather(workspace, workspace.resolve(_files(record.turns))) if workspace else []
    # An exchange folder may lie in the workspace, and its files repeat the transcript.
    return _SteadyIndex([note for note in notes if not note.source.endswith((".request.json", ".response.json"))])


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
