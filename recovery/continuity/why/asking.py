"""`recover why`: takes a question or a place in a file, and answers from what stands."""

import os
from os import PathLike
from pathlib import Path

from recovery.continuity.why import question, reasoning
from recovery.continuity.why.blame import change_at
from recovery.continuity.why.chains import Chains
from recovery.continuity.why.fit import subject_of
from recovery.continuity.why.makers import Made, made_by
from recovery.continuity.why.place import Place, looks_like_a_path, place_in
from recovery.continuity.why.results import Maker, Origin, Why
from recovery.core.encoding import encodable
from recovery.core.errors import UsageError
from recovery.core.redaction import redact
from recovery.core.text import clip
from recovery.memory import database
from recovery.memory.points import SessionFacts
from recovery.memory.projects.identity import project_key
from recovery.memory.standing import Standing, standing
from recovery.search.repositories import mark_files_since

LIMIT = 3
_LINE_WIDTH = 200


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
    found = _trace(place, memory, limit) if place else question.answer(encodable(text), memory, limit)
    if not place and looks_like_a_path(text):
        found.notes.append(f"No single file is named {redact(encodable(text))}, so it was taken as a question.")
    shown = [answer.current for answer in found.answers]
    found.notes += mark_files_since(shown, {memory.project: memory})
    found.unread, found.complete = memory.unread_count(), not memory.damage()
    return found


def _trace(place: Place, memory: Standing, limit: int) -> Why:
    change, chains, sessions = change_at(place), Chains(memory), memory.sessions()
    text = clip(redact(change.text.strip()), _LINE_WIDTH)
    found = Why(origin=(origin := Origin(file=encodable(place.file), line=place.line, text=text, commit=change.commit)))
    if change.cut_off:
        found.notes.append("This shallow clone ends at that commit, so it may be older. Run `git fetch --unshallow`.")
    positions, points = memory.every_position(), []
    if made := made_by(change, sessions, found.notes):
        origin.session = _maker(made, next(facts for facts in sessions if facts["id"] == made.record.id))
        if made.basis != "committed":  # the talk around a commit is not about one line of it
            points, found.quotes = reasoning.points_near(made, change, positions), reasoning.words_near(made, change)
    if place.line is None:
        named = [each for each in positions if reasoning.names_file(each, change.names)]
        named.sort(
            key=lambda each: (each.is_users_rule, each.source != "commit", bool(each.why), not each.settled, each.time),
            reverse=True,
        )
        points += [(each, 0.0) for each in named]
    found.answers = chains.answers(points, limit)
    return found


def _maker(made: Made, facts: SessionFacts) -> Maker:
    turn = made.record.turns[made.turns[-1]]
    return Maker(
        id=facts["id"],
        agent=facts["agent"],
        title=facts["title"] or clip(facts["goal"], _LINE_WIDTH),
        transcript=facts["transcript"],
        date=(turn.time or facts["ended"])[:10],
        line=turn.line,
        file=turn.file,
        basis=made.basis,
    )
