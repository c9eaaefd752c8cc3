"""The part of a conversation that can hold judgment: prose, failures, and edits in brief."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from extractors.turns import ToolCall, Turn

GAP = " […] "
_PROSE_CHARS = {"user": 6000, "agent": 6000, "plan": 10_000, "thinking": 1500, "report": 2000, "summary": 2000}
_TARGET_CHARS = 100
_OUTPUT_CHARS = 400
_EVENTS = {"interrupted": "the user interrupted the agent", "compacted": "the context was compacted"}
_VIA = {
    "queued": ", while the agent worked",
    "undelivered": ", never seen by the agent",
    "rejection": ", rejecting a tool call",
    "answer": ", answering a question",
    "command": ", in a command to the client",
}
# Text that could pass for our own framing: the closing tag, or the header of a turn.
_FRAMING = re.compile(r"<(?=\s*/?\s*(?:transcript|earlier))|^\[(?=\d+\] [A-Z]{4})", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Block:
    """One turn as the model sees it, headed by its index in the list of turns."""

    index: int
    text: str
    by_user: bool = False


def clip(text: str, limit: int) -> str:
    """Keeps both ends: a message opens with its subject and closes with its conclusion."""
    if len(text) <= limit:
        return text
    half = (limit - len(GAP)) // 2
    return text[:half] + GAP + text[-half:]


def condense(turns: Sequence[Turn]) -> Iterator[Block]:
    """A block depends only on the turns up to its own, so a session that grows keeps its earlier blocks."""
    edits: set[tuple[str, str]] = set()
    failing: set[str] = set()
    previous = ""
    for index, turn in enumerate(turns):
        if turn.tool:
            body = _tool(turn.tool, edits, failing)
        elif turn.role == "event":
            body = f"EVENT: {_EVENTS[turn.event]}" if turn.event in _EVENTS else ""
        else:
            body = _prose(turn)
        if body and body != previous:
            notes = (" (rewound)" if turn.abandoned else "") + (" (subagent)" if turn.file else "")
            text = _FRAMING.sub(lambda mark: "‹" if mark[0] == "<" else "(", body)
            # Half of a surrogate pair, left by a clipped emoji, cannot be sent.
            yield Block(
                index, f"[{index}]{notes} {text}".encode("utf-8", "replace").decode("utf-8"), turn.role == "user"
            )
            previous = body


def _prose(turn: Turn) -> str:
    if not (text := turn.text.strip()) or turn.role not in _PROSE_CHARS:
        return ""
    asked = f" ({clip(turn.asked, _OUTPUT_CHARS)})" if turn.asked else ""
    return f"{turn.role.upper()}{_VIA.get(turn.via, '')}{asked}: {clip(text, _PROSE_CHARS[turn.role])}"


def _tool(call: ToolCall, edits: set[tuple[str, str]], failing: set[str]) -> str:
    """Notes the call in `edits` and `failing`, by which a later one is known as a revert or a fix."""
    head = f"TOOL {call.name} {clip(call.target, _TARGET_CHARS)}".rstrip()
    output = f"\n{clip(call.output.strip(), _OUTPUT_CHARS)}".rstrip()
    if call.outcome == "rejected":
        return f"{head} -> rejected by the user"
    if call.action in ("read", "search"):
        return ""
    if call.outcome == "failed":
        failing.add(call.target)
        return f"{head} -> failed{output}"
    if call.outcome == "unknown":
        return f"{head} -> no result"
    if call.action == "edit":
        reverts = call.before != call.after and (call.after, call.before) in edits
        edits.add((call.before, call.after))
        return f"{head} -> undoes an earlier edit" if reverts else head
    if call.target in failing:
        failing.remove(call.target)
        return f"{head} -> now succeeds"
    return head if call.action == "shell" else ""
