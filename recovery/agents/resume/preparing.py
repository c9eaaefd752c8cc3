"""Store a session, put its handoff in a private file, and work out the command that goes on from it."""

import shlex
from collections.abc import Callable
from pathlib import Path

from recovery import pipeline
from recovery.agents.resume import commands
from recovery.agents.resume.commands import Launch
from recovery.agents.resume.opening import CONVERSATION, EARLIER, HANDOFF, opening_prompt
from recovery.core import labels
from recovery.core.agent_programs import RESUMABLE
from recovery.core.config import load_config
from recovery.core.errors import ForgottenError, RecoverError, UsageError
from recovery.core.options import Options
from recovery.memory import corrections
from recovery.memory.backlog import unread_part
from recovery.stages.read import Opened
from recovery.store import handoffs, records, tombstones
from recovery.store.record import Record
from recovery.store.report import Report
from recovery.views.markdown.conversation import render_conversation
from recovery.views.markdown.handoff import render_handoff


def store(opened: Opened, options: Options, warn: Callable[[str], None]) -> Record:
    """Record the session offline, and give it as `show` has it: reviewed, and without what was forgotten."""
    recorded = pipeline.run(opened, options)
    report = opened.noted(recorded.report)
    if recorded.failure:
        raise recorded.failure
    if report.forgotten:
        raise ForgottenError("This session was forgotten, so it has no handoff. Name another: recover resume ID")
    for line in (*report.problems, *report.notes):
        warn(line)
    if report.doc:
        raise UsageError("This is an imported doc, not a session. `recover triage` lists the sessions.")
    return corrections.find(report.session.id)[0]


def prepare(record: Record, agent: str | None, workspace: Path | None, budget: int, goal: str) -> Launch:
    """The files come first, so that an error about the agent or the folder can name the handoff."""
    report, stones = record.report, [entry.id for entry, _ in tombstones.in_force().stones]
    tokens = 0 if load_config().reading == "never" else unread_part(record)[0]
    texts = {HANDOFF: (record.id, render_handoff(report, budget, goal))}
    if earlier := _earlier(record):
        texts[EARLIER] = earlier.id, render_handoff(earlier.report, budget, goal)
    if tokens:
        texts[CONVERSATION] = record.id, render_conversation(record.turns)
    files = handoffs.save_for_resume(record.id, texts, stones)
    path = files[HANDOFF]
    try:
        agent, folder = _agent_and_folder(report, agent, workspace)
    except RecoverError as error:
        raise RecoverError(f"{error} The handoff is in {path}") from error
    prompt = opening_prompt(agent, record.id, files, tokens)
    return Launch(agent, commands.command(agent, prompt, path.parent), folder, path)


def _earlier(record: Record) -> Record | None:
    """The latest session that this one went on from in which the user stated a goal, if it is still stored."""
    seen = {record.id}
    while True:
        name = next((turn.text for turn in record.turns if turn.event == "resumed"), "")
        if not name or name in seen or not records.load_report(name):
            return None
        seen.add(name)
        record = corrections.find(name)[0]
        if record.report.state.goal:
            return record


def _agent_and_folder(report: Report, named: str | None, workspace: Path | None) -> tuple[str, Path]:
    """An error names all that is wrong, and one command that mends it.

    The folder is never a guess: another checkout of the project may well be on another branch.
    """
    own, installed = report.session.agent, commands.installed()
    agent = named or next((name for name, title in RESUMABLE.items() if title == own), "")
    root = report.project.root if report.project else ""
    folder = str(workspace or report.session.cwd or root)
    problems, advice = [], "Say where to go on"
    if agent not in installed:
        problem = (
            f"`{agent}` is not on the PATH" if agent else f"This session is from {own}, which recover cannot start"
        )
        if not installed:
            raise RecoverError(f"{problem}. Install one of {', '.join(RESUMABLE)}, or give any agent the file.")
        problems, advice, named = [problem], "Go on in another agent", installed[0]
    if not (folder and Path(folder).is_dir()):
        problems.append(f"The folder {folder} is gone" if folder else "The session names no folder")
        workspace = Path(root if root and Path(root).is_dir() else "DIR")
    if not problems:
        return agent, Path(folder).absolute()
    again = ["recover", "resume", labels.short(report.session.id)]
    again += [*(["--with", named] if named else []), *(["--workspace", str(workspace)] if workspace else [])]
    raise RecoverError(f"{'. '.join(problems)}. {advice}: `{shlex.join(again)}`.")
