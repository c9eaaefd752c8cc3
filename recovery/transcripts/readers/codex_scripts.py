"""Codex's `exec` tool, a script that calls the other tools. Events tell what it ran, but only once that has ended."""

import re

from extractors.turns import ToolCall
from recovery.transcripts import tools
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.clipping import clip_line
from recovery.transcripts.decoding.jsonl import Json, as_object, as_text, first_text

NAME = "exec"

_COMMAND = re.compile(r"""\bcmd["']?\s*:\s*(["'`])((?:\\.|(?!\1)[^\\])*)\1""", re.DOTALL)
_ESCAPE = re.compile(r"""\\(["'`\\n])""")


def begin(call: ToolCall, script: str) -> None:
    """While it has no result, a script stands for the commands that it spells out."""
    commands = "; ".join(found[2] for found in _COMMAND.finditer(script))
    commands = _ESCAPE.sub(lambda found: " " if found[1] == "n" else found[1], commands)
    call.action, call.target = "shell" if commands else "other", clip_line(commands or script, tools.TARGET_CHARS)


def end(call: ToolCall) -> None:
    """A script completes even if its commands failed, or are still running, so it must not vouch for them."""
    call.action = "other"


def add_step(builder: SessionBuilder, item: Json) -> None:
    if item.get("type") == "CommandExecution":
        call = builder.call("", "exec_command", {"command": item.get("command")})
    else:
        call = builder.call("", "apply_patch", {})
        call.files = [str(path) for path in as_object(item.get("changes"))]
        call.target = clip_line(", ".join(call.files), tools.TARGET_CHARS)
    builder.claim("")
    status, output = as_text(item.get("status")), first_text(item, "aggregated_output", "stderr")
    builder.settle(call, "ok" if status == "completed" else "rejected" if status == "declined" else "failed", output)
