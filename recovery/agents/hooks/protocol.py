"""What each agent sends to a hook, and what it takes back."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from recovery.core.encoding import decode
from recovery.core.errors import UsageError

MAX_INPUT_BYTES = 32 << 20

_CLAUDE_EVENTS = {
    "session-start": "SessionStart",
    "pre-compact": "PreCompact",
    "session-end": "SessionEnd",
    "prompt": "UserPromptSubmit",
    "pre-edit": "PreToolUse",
    "stop": "Stop",
}
# Gemini takes no context before a tool, only with its result. That is when the others deliver it too.
_GEMINI_EVENTS = _CLAUDE_EVENTS | {
    "pre-compact": "PreCompress",
    "prompt": "BeforeAgent",
    "pre-edit": "AfterTool",
    "stop": "AfterAgent",
}
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$", re.MULTILINE)


class Agent(NamedTuple):
    events: dict[str, str]  # its own name for each of ours
    max_bytes: int  # of context; with more, the agent shows the model a file's name in its place
    silence: str = ""
    restarts: bool = True  # whether session-start runs again after a compaction

    def answer(self, event: str, context: str) -> str:
        if not context:
            return self.silence
        if event == "stop":  # the agent goes on, with the reason as its prompt
            return json.dumps({"decision": "block", "reason": context})
        return json.dumps({"hookSpecificOutput": {"hookEventName": self.events[event], "additionalContext": context}})


AGENTS = {
    "claude": Agent(_CLAUDE_EVENTS, 9800),
    "codex": Agent(_CLAUDE_EVENTS, 9000),
    "gemini": Agent(_GEMINI_EVENTS, 9800, silence="{}", restarts=False),
}


class Call(NamedTuple):
    session: str
    transcript: str
    folder: Path
    compacted: bool
    prompt: str
    files: list[str]  # those about to be edited
    reply: str = ""  # the one that the agent is stopping on
    continued: bool = False  # a stop hook has already made it go on
    planning: bool = False


def read_call(descriptor: int) -> Call:
    fields = {} if os.isatty(descriptor) else _read_object(descriptor)
    folder, transcript = Path(_text(fields, "cwd")).absolute(), _text(fields, "transcript_path")
    tool = fields.get("tool_input")
    named = [_text(tool, "file_path"), _text(tool, "notebook_path"), *_PATCHED.findall(_text(tool, "command"))]
    return Call(
        session=_text(fields, "session_id"),
        transcript=transcript and os.path.normpath(folder / Path(transcript).expanduser()),
        folder=folder,
        compacted=_text(fields, "source") == "compact",
        prompt=_text(fields, "prompt"),
        files=[name for name in named if name],
        reply=_text(fields, "last_assistant_message") or _text(fields, "prompt_response"),
        continued=bool(fields.get("stop_hook_active")),
        planning=_text(fields, "permission_mode") == "plan",
    )


def _read_object(descriptor: int) -> dict[str, Any]:
    """Stops at the object's end, so the agent need not close the pipe."""
    received = bytearray()
    while len(received) < MAX_INPUT_BYTES and (chunk := os.read(descriptor, 1 << 20)):
        received += chunk
        if chunk.rstrip().endswith(b"}"):
            try:
                return dict(json.loads(decode(bytes(received))))
            except ValueError:
                continue
    if received.strip():
        raise UsageError("The input was not one JSON object. Check the hook's entry in the agent's settings.")
    return {}


def _text(fields: object, name: str) -> str:
    value = fields.get(name) if isinstance(fields, dict) else None
    return value if isinstance(value, str) else ""
