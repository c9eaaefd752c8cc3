"""The folder that Claude Code keeps beside a transcript, for subagents and large tool results."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from recovery.core.errors import TranscriptError
from recovery.transcripts.session import Damage, Session
from recovery.transcripts.source import Source

# Background subagents may outlast the last message, but not by this much.
OUTLIVED_BY = timedelta(hours=12)


def attach_subagent_files(session: Session, paths: Iterable[Path], read: Callable[[Source], Session]) -> None:
    """Attach those that lie in a folder named after the session. One that cannot be read counts as damage."""
    for path in sorted(paths):
        if path.parent.name == session.native_id:
            try:
                attach_subagent(session, read(Source(path)), path)
            except (OSError, TranscriptError):
                session.damage.append(Damage(1, f"subagent file {path.name} cannot be read"))


def attach_subagent(session: Session, subagent: Session, path: Path) -> None:
    """Add what a subagent said and changed, at the time it began. Its brief and its reading are left out."""
    if any(
        turn.tool and turn.tool.name.endswith("_submit_answer") and "recover" in turn.tool.name
        for turn in subagent.turns
    ):
        return  # it read a session for this product
    delivered = {turn.text for turn in session.turns if turn.role == "report"}
    turns = [
        replace(turn, file=str(path), role="tool" if turn.tool else "report")
        for turn in subagent.turns
        if (turn.role == "agent" and turn.text not in delivered)
        or (turn.tool and turn.tool.action in ("edit", "shell"))
    ]
    began = subagent.turns[0].time if subagent.turns else ""
    later = (index for index, turn in enumerate(session.turns) if began and turn.time > began and not turn.file)
    position = next(later, len(session.turns))
    session.turns[position:position] = turns
    session.damage += [Damage(loss.line, f"{loss.problem} in {path.name}", loss.offset) for loss in subagent.damage]


def outlived(session: Session, transcript: Path, folder: Path) -> str:
    """Says so if work went on long after the transcript's last line: then its writer had died."""
    own = _latest([turn.time for turn in session.turns if not turn.file])
    others = _latest([turn.time for turn in session.turns if turn.file])
    if own and others and others - own > OUTLIVED_BY.total_seconds():
        return "its subagents went on working long after its last line"
    results = [path.stat().st_mtime for path in folder.glob("tool-results/*")]
    if results and max(results) - transcript.stat().st_mtime > OUTLIVED_BY.total_seconds():
        return "tool results were saved long after its last line"
    return ""


def _latest(times: list[str]) -> float | None:
    try:
        return datetime.fromisoformat(max(times)).timestamp()
    except ValueError:
        return None
