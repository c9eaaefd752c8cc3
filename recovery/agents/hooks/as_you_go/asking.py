"""The request that the stop hook makes of the agent, when one is due."""

import json
import os
from pathlib import Path

from recovery.agents.hooks.as_you_go.moment import ENOUGH, asks_something, judgment_in
from recovery.agents.hooks.protocol import Call
from recovery.continuity.boot.endings import WHOLE_BYTES, read_from
from recovery.core.errors import TranscriptError
from recovery.core.home import home_path
from recovery.memory.projects.identity import project_key
from recovery.operations.index.exclusion import is_excluded
from recovery.store import asked, log
from recovery.transcripts.discovery import peek
from recovery.transcripts.injected import REQUEST_MARK
from recovery.transcripts.session import Session

_HEAD_BYTES = 256 << 10


def request(call: Call) -> str:
    """Empty unless one is due. It is counted before it is made, so an agent that ignores it is not asked again."""
    path = Path(call.transcript)
    if path.suffix != ".jsonl" or not path.is_file() or asks_something(call.reply) or is_scripted(path):
        return ""
    earlier, size = asked.places(call.session), path.stat().st_size
    if not asked.has_room(earlier) or is_excluded(str(call.folder)):
        return ""
    start = max([*earlier, size - WHOLE_BYTES, 0])
    if not (session := _if_enough(path, start)):
        return ""
    replies = [turn.text for turn in session.turns if turn.role == "agent"]
    if (not call.reply and replies and asks_something(replies[-1])) or _is_forgotten(session.id, call.folder):
        return ""
    if (read_to := _read_to(session.id, path)) > start and not _if_enough(path, read_to):
        return ""
    return wording(call.session) if asked.claim(call.session, len(earlier), size) else ""


def wording(session: str) -> str:
    return (
        f"{REQUEST_MARK} The user has set recover to record sessions at a pause, and this is one. Call recover's "
        f"`recover_session` tool with session={json.dumps(session)}. If you have the recover-reader subagent, and the "
        "result says Unread, then give the subagent the id from the result, and wait for it. If you have no such "
        "subagent, make that call with read_closely=true, and answer each request through `submit_answer` until the "
        'report comes. Only the unread part is sent. Do no other work. Then say only "Recorded." and stop. If the '
        "tools are missing or fail, say so in one line and stop."
    )


def _if_enough(path: Path, start: int) -> Session | None:
    """The session from a byte on, if that part holds enough judgment."""
    try:
        session = read_from(path, start)
    except TranscriptError:  # nothing but bookkeeping so far
        return None
    return session if judgment_in(turn for turn in session.turns if turn.line > 1 or not start) >= ENOUGH else None


def is_scripted(path: Path) -> bool:
    """A script that runs `claude -p` or `codex exec` takes the last reply as its result, and would get ours."""
    if os.environ.get("RECOVER_IN_SCRIPTS") == "1":
        return False
    head = peek.opening(path, _HEAD_BYTES)
    return peek.field(head, "entrypoint") == "sdk-cli" or peek.field(head, "originator") == "codex_exec"


def _is_forgotten(session: str, folder: Path) -> bool:
    if not any(log.entries("forget")):
        return False
    from recovery.store import tombstones  # this loads pydantic

    forgotten = tombstones.in_force()
    return session in forgotten.sessions or project_key(folder) in forgotten.projects


def _read_to(session: str, path: Path) -> int:
    """The byte of the transcript up to which a model has read it."""
    if not (home_path() / "records" / f"{session}.jsonl").exists():
        return 0
    from recovery.store import records  # this loads pydantic, so it waits until a request is otherwise due
    from recovery.store.record import read_so_far

    if not (record := records.load(session)) or not (so_far := read_so_far(record)):
        return 0
    lines = max((turn.line for turn in record.turns[: so_far[0]] if not turn.file), default=0)
    with path.open("rb") as file:
        return sum(len(line) for _, line in zip(range(lines), file, strict=False))
