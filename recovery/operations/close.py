"""End a session: keep it, check the store, save a handoff, and say what git does not have yet."""

import os
import time
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from recovery import pipeline
from recovery.continuity.boot.brief import boot
from recovery.continuity.boot.checkout import ask_git
from recovery.continuity.pages import contents
from recovery.continuity.pages.files import write_pages
from recovery.core.errors import RecoverError, TranscriptError
from recovery.core.files import resolved
from recovery.core.options import Options
from recovery.core.sandbox import is_store_read_only
from recovery.memory.projects.sessions import project_sessions
from recovery.memory.standing import standing
from recovery.operations import doctor
from recovery.operations.index import queue
from recovery.operations.opening.calling import as_paused
from recovery.stages.read import open_found
from recovery.store import handoffs, tombstones
from recovery.store.report import Report
from recovery.transcripts.discovery import Found, all_sessions
from recovery.transcripts.discovery.agents import calling_sessions
from recovery.transcripts.discovery.caller import Clues, caller_among
from recovery.transcripts.discovery.crashed import HOUR, MAX_CHOICES, is_calling_recover
from recovery.transcripts.discovery.reading import SessionReader
from recovery.transcripts.session import Session
from recovery.views.markdown.brief import render_brief
from recovery.views.markdown.handoff import render_handoff
from recovery.views.markdown.pages import render_pages
from recovery.views.results.close import Closed
from recovery.views.terminal.close import OWN_READING

CURRENT_SECONDS = 12 * HOUR


def close(folder: str | PathLike[str] = ".", *, out: str | PathLike[str] | None = None) -> Closed:
    """Close the work on the project around `folder`. With no current session, the handoff is the boot brief.

    With `out`, it also writes NOW.md, inbox.md and index.md into that folder.
    """
    folder, closed = resolved(Path(folder)), Closed()
    queue.drain()
    if current := _current_session(folder, closed.problems):
        found, session, is_caller = current
        closed.report = pipeline.recover(
            open_found(found, as_paused(session) if is_caller else session, folder), Options()
        )
        closed.problems += closed.report.problems
        if is_caller and is_store_read_only():
            closed.problems.append(f"The store is read-only here, as in an agent's sandbox. {OWN_READING}")
        elif is_caller and closed.report.project:
            unread = standing(closed.report.project.key).unread()
            closed.unread_tokens = sum(tokens for facts, tokens in unread if facts["id"] == closed.report.session.id)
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


def renew_handoff(report: Report) -> None:
    """Save the handoff of a closed session again, now that a model has read it."""
    if report.project and not report.forgotten and report.session.id in handoffs.recent(report.project.key):
        stones = (entry.id for entry, _ in tombstones.in_force().stones)
        handoffs.save(report.project.key, report.session.id, render_handoff(report), stones)


def _current_session(folder: Path, problems: list[str]) -> tuple[Found, Session, bool] | None:
    """The session that this runs inside, and True; from a terminal, the project's latest, if it was written lately."""
    ours, callers = project_sessions(folder), calling_sessions()
    if not callers and os.environ.get("GEMINI_CLI"):  # it names no session, and writes a call only with its result
        callers = {caller_among(ours, Clues("Gemini CLI"))} - {""}
    named = [found for found in ours if found.head.native_id in callers]
    if callers and not named:  # it was started in another folder
        named = [found for found in all_sessions() if found.head.native_id in callers]
    lately = [found for found in ours[:MAX_CHOICES] if time.time() - found.modified < CURRENT_SECONDS]
    readable = list(_read(named[:1] or lately, problems))
    for found, session in readable:
        if named or is_calling_recover(session):
            return found, session, True
    return (*readable[0], False) if readable else None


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
