"""A model's judgment of the workspace outlasts later offline checks, for as long as its grounds do."""

import re
from collections.abc import Callable

from extractors.schema import WorkspaceCheck
from recovery.core.git import in_history
from recovery.workspace.folder import Workspace
from recovery.workspace.notes import Note

_COMMIT = re.compile(r"commit ([0-9a-f]{4,64})")


def cited_file(check: WorkspaceCheck) -> str:
    """Empty if the check cites a commit, or nothing."""
    return check.where.rpartition(":")[0]


def overruling(judged: WorkspaceCheck, lexical: WorkspaceCheck) -> WorkspaceCheck:
    """A judgment that was just made. It keeps the passage whose words alone would pass for a record.

    That is how `standing` later tells a passage that the model did not accept from a new one.
    """
    if lexical.status != "recorded" or judged.status == "recorded":
        return judged
    if judged.conflict == lexical.where:
        return WorkspaceCheck(status="absent", passage=lexical.passage, conflict=judged.conflict)
    return WorkspaceCheck(status="outcome_only", where=lexical.where, passage=lexical.passage, conflict=judged.conflict)


def standing(
    judged: WorkspaceCheck,
    lexical: WorkspaceCheck,
    notes: list[Note],
    workspace: Workspace,
    redact: Callable[[str], str],
) -> WorkspaceCheck:
    """An earlier judgment, unless its passage is gone or a new one records the item."""
    conflict = judged.conflict if any(note.where == judged.conflict for note in notes) else None
    if lexical.status == "recorded" and judged.status != "recorded":
        return judged if redact(lexical.passage) == judged.passage else lexical
    if judged.status == "absent":
        return WorkspaceCheck(status="absent", conflict=conflict)
    if where := _place_now(judged, notes, workspace, redact):
        return judged.model_copy(update={"where": where, "conflict": conflict})
    return lexical


def _place_now(judged: WorkspaceCheck, notes: list[Note], workspace: Workspace, redact: Callable[[str], str]) -> str:
    file = cited_file(judged)
    for note in notes:
        if judged.passage == (redact(note.text) if note.source == file else note.text):
            return note.where
    # Only the latest commits are among the notes.
    commit = _COMMIT.fullmatch(judged.where)
    return judged.where if commit and in_history(workspace.root, commit[1]) else ""
