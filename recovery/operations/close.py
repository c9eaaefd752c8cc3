"""End a session: keep it, check the store, save a handoff, and say what git does not have yet."""

import time
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from extractors.turns import Turn
from recovery import pipeline
from recovery.continuity.boot.brief import boot
from recovery.continuity.boot.checkout import ask_git
from recovery.continuity.pages import contents
from recovery.continuity.pages.files import write_pages
from recovery.core.errors import RecoverError, TranscriptError
from recovery.core.options import Options
from recovery.memory.projects.sessions import project_sessions
from recovery.operations import doctor
from recovery.operations.index import queue
from recovery.stages.read import open_found
from recovery.store import handoffs, tombstones
from recovery.transcripts.discovery import Found, all_sessions
from recovery.transcripts.discovery.agents import calling_sessions
from recovery.transcripts.discovery.crashed import HOUR, MAX_CHOICES, is_calling_recover
from recovery.transcripts.discovery.reading import SessionReader
from recovery.transcripts.session import Session
from recovery.views.markdown.brief import render_brief
from recovery.views.markdown.handoff import render_handoff
from recovery.views.markdown.pages import render_pages
from recovery.views.results.close import Closed

CURRENT_SECONDS = 12 * HOUR


def close(folder: str | PathLike[str] = ".", *, out: str | PathLike[str] | None = None) -> Closed:
    """Close the work on the project around `folder`. With no current session, the handoff is the boot brief.

    With `out`, it also writes NOW.md, inbox.md and index.md into that folder.
    """
    folder, closed = Path(folder).resolve(), Closed()
    queue.drain()
    if current := _current_session(folder, closed.problems):
        closed.report = pipeline.recover(open_found(*current, folder), Options())
        closed.problems += closed.report.problems
    closed.findings = doctor.examine(doctor.STORE_CHECKS)
    brief = boot(folder)
    closed.checkout = brief.checkout
    if brief.checkout and brief.checkout.problem and brief.checkout.problem not in closed.problems:
        closed.problems.append(brief.checkout.problem)
    try:
        forgotten, report = tombstones.in_force(), closed.report
        if brief.key not in forgotten.projects and not (report and forgotten.covers(report)):
            text = render_handoff(report) if report else render_brief(brief).text
            stones = (entry.id for entry, _ in forgotten.stones)
            closed.handoff = handoffs.save(brief.key, report.session.id if report else "", text, stones)
    except RecoverError as error:
        closed.problems.append(f"The handoff was not saved: {error}")
    if out is not None:
        try:
            closed.pages = write_pages(out, render_pages(contents.gather(brief, folder)))
        except RecoverError as error:
            closed.problems.append(f"The pages were not written: {error}")
        closed.checkout = ask_git(folder)()  # the pages may now be uncommitted
    return closed


def _current_session(folder: Path, problems: list[str]) -> tuple[Found, Session] | None:
    """The session that this runs inside; from a terminal, the project's latest, if it was written lately."""
    ours, callers = project_sessions(folder), calling_sessions()
    named = [found for found in ours if found.head.native_id in callers]
    if callers and not named:  # it was started in another folder
        named = [found for found in all_sessions() if found.head.native_id in callers]
    lately = [found for found in ours[:MAX_CHOICES] if time.time() - found.modified < CURRENT_SECONDS]
    readable = list(_read(named[:1] or lately, problems))
    for found, session in readable:
        if is_calling_recover(session):
            # The call that has no result yet is this one: the session is closing, not hanging.
            last = next(turn for turn in reversed(session.turns) if not turn.file)
            session.turns.append(Turn(last.line, "event", time=last.time, event="turn_ended"))
            return found, session
    return readable[0] if readable else None


def _read(sessions: list[Found], problems: list[str]) -> Iterator[tuple[Found, Session]]:
    reader = SessionReader(sessions)
    for found in sessions:
        try:
            session = reader.read(found)
        except TranscriptError as error:
            problems.append(f"Not recovered: {error}")
            continue
        if session.spoken:
            yield found, session
