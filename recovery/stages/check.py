"""Hold a session against its workspace, and give the verdict."""

from collections.abc import Sequence
from dataclasses import replace

from extractors.schema import WorkspaceCheck
from extractors.turns import Turn
from recovery.core.redaction import redactor
from recovery.store.records import Record
from recovery.store.report import Report
from recovery.workspace.check import NoteIndex, check_item
from recovery.workspace.claims import unverified_claims
from recovery.workspace.folder import Workspace
from recovery.workspace.markers import honour_markers
from recovery.workspace.model_judgment import cited_file, overruling, standing
from recovery.workspace.risk import judge
from recovery.workspace.sources import gather


def assess(record: Record, workspace: Workspace | None, threshold: float, *, just_judged: bool = False) -> Record:
    """`just_judged`: a model judged the items against the workspace as it is now."""
    report = record.report.model_copy(deep=True)
    if workspace is None:
        for item in report.items:
            item.workspace = WorkspaceCheck(status="unchecked")
    else:
        report.project = workspace.project
        report.state.uncommitted = workspace.uncommitted
        if report.items:
            _check(replace(record, report=report), workspace, just_judged=just_judged)
            honour_markers(report.items, workspace)
        _redact_workspace_words(report)
    report.state.unverified_claims = unverified_claims(record.turns, report.session.cwd, workspace)
    report.verdict, report.reason = judge(report.items, report.problems + report.doubts, threshold)
    return replace(record, report=report)


def note_index(record: Record, workspace: Workspace | None, cited: Sequence[str] = ()) -> NoteIndex:
    return NoteIndex(gather(workspace, workspace.resolve([*cited, *_files(record.turns)])) if workspace else [])


def _check(record: Record, workspace: Workspace, *, just_judged: bool) -> None:
    items, redact = record.report.items, redactor()
    by_model = record.report.extractor != "offline"
    cited = [file for item in items if by_model and (file := cited_file(item.workspace))]
    index = note_index(record, workspace, cited)
    for item in items:
        lexical = check_item(item, index)
        if not by_model or item.workspace.status == "unchecked":
            item.workspace = lexical
        elif just_judged:
            item.workspace = overruling(item.workspace, lexical)
        else:
            item.workspace = standing(item.workspace, lexical, index.notes, workspace, redact)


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
