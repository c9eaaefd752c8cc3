"""`recover why`: takes a question or a place in a file, and answers from what stands."""

import os
from os import PathLike
from pathlib import Path

from recovery.continuity.why import question
from recovery.continuity.why.fit import subject_of
from recovery.continuity.why.place import looks_like_a_path, place_in
from recovery.continuity.why.results import Why
from recovery.core.encoding import encodable
from recovery.core.errors import UsageError
from recovery.core.redaction import redact
from recovery.memory import database
from recovery.memory.projects.identity import project_key
from recovery.memory.standing import standing
from recovery.search.repositories import mark_files_since

LIMIT = 3


@database.kept_open()
def why(subject: str | PathLike[str], *, project: str | PathLike[str] = ".", limit: int = LIMIT) -> Why:
    """Say why something is as it is. `subject` is a question, or FILE[:LINE] in the folder `project`.

    If it is not known, `answers` is empty. No model is called.
    """
    text, folder = os.fspath(subject).strip(), Path(project).expanduser()
    if not folder.is_dir():
        raise UsageError(f"{project} is not a folder. Give the folder of a project.")
    if limit < 1:
        raise UsageError(f"The limit is {limit}. Give 1 or more.")
    place = place_in(text, folder)
    if not place and not subject_of(text):
        raise UsageError(
            'Say what to explain, as in: recover why "do we cache in SQLite", or recover why src/cache.py:12'
        )
    memory = standing(project_key(place.root if place else folder))
    if place:
        from recovery.continuity.why.tracing import trace  # this loads the records

        found = trace(place, memory, limit)
    else:
        found = question.answer(encodable(text), memory, limit)
    if not place and looks_like_a_path(text):
        found.notes.append(f"No single file is named {redact(encodable(text))}, so it was taken as a question.")
    shown = [answer.current for answer in found.answers]
    found.notes += mark_files_since(shown, {memory.project: memory})
    found.unread, found.complete = memory.unread_count(), not memory.damage()
    return found
