"""The session behind a tool call. The server lives on through /clear, so its environment cannot be trusted to say."""

import os
import time
from collections.abc import Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from recovery.transcripts.discovery.agents import LOCATIONS, calling_sessions

_CLIENTS = {"claude-code": "Claude Code", "codex": "Codex", "gemini-cli": "Gemini CLI"}  # by how their names start

_started, _inherited = time.time(), frozenset(calling_sessions())
_call: ContextVar[tuple[str, str]] = ContextVar("call", default=("", ""))


def disown_environment() -> None:
    """Keep everything else in this process from taking the session that started it for the caller."""
    for location in LOCATIONS:
        os.environ.pop(location.session_variable, None)


def note_call(client: str, meta: Mapping[str, Any]) -> None:
    """Codex names its thread in each call."""
    turn = meta.get("x-codex-turn-metadata")
    ids = [turn.get("session_id") if isinstance(turn, dict) else None, meta.get("threadId")]
    named = next((each for each in ids if isinstance(each, str)), "")
    _call.set((named, next((agent for start, agent in _CLIENTS.items() if client.startswith(start)), "")))


def calling_session(folder: Path) -> str:
    """The agent's own id for the session that made this call, or nothing."""
    from recovery.memory.projects.sessions import project_sessions
    from recovery.transcripts.discovery.caller import Clues, caller_among

    named, agent = _call.get()
    return named or caller_among(project_sessions(folder), Clues(agent, _inherited, _started))
