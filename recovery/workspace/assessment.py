"""Hold all of a session's items against its workspace."""

from collections.abc import Sequence

from extractors.schema import Item
from extractors.turns import Turn
from recovery.core.redaction import redactor
from recovery.workspace.check import NoteIndex, check_item
from recovery.workspace.folder import Workspace
from recovery.workspace.markers import honour_markers
from recovery.workspace.model_judgment import cited_file, overruling, standing
from recovery.workspace.sources import gather


def check_items(
    items: list[Item], turns: list[Turn], workspace: Workspace, *, by_model: bool, just_judged: bool = False
) -> None:
    """Set what the workspace knows of each item. `just_judged`: a model judged them against it as it is now."""
    if not items:
        return
    redact = redactor()
    cited = [file for item in items if by_model and (file := cited_file(item.workspace))]
    index = note_index(turns, workspace, cited)
    for item in items:
        lexical = check_item(item, index)
        if not by_model or item.workspace.status == "unchecked":
            item.workspace = lexical
        elif just_judged:
            item.workspace = overruling(item.workspace, lexical)
        else:
            item.workspace = standing(item.workspace, lexical, index.notes, workspace, redact)
    honour_markers(items, workspace)
    for check in (item.workspace for item in items):
        check.where, check.passage = redact(check.where), redact(check.passage)
        check.conflict = check.conflict and redact(check.conflict)


def note_index(turns: list[Turn], workspace: Workspace | None, cited: Sequence[str] = ()) -> NoteIndex:
    """The part of a workspace that bears on a session."""
    return NoteIndex(gather(workspace, workspace.resolve([*cited, *_files(turns)])) if workspace else [])


def _files(turns: list[Turn]) -> list[str]:
    """The files that the session edited, then those that it read."""
    calls = sorted((turn.tool for turn in reversed(turns) if turn.tool), key=lambda call: call.action != "edit")
    return list(dict.fromkeys(file for call in calls for file in call.files))
