"""The conversation that every reader produces and every extractor reads."""

from dataclasses import dataclass, field
from typing import Literal

Role = Literal[
    "user",  # the person's own words, and nothing that the client injected
    "agent",  # what the agent said to the person
    "thinking",  # the agent's readable reasoning
    "plan",  # a plan that the agent wrote, even when it arrives in a user record
    "report",  # a subagent's answer or a review, handed to the agent
    "summary",  # a compaction summary: second-hand
    "tool",  # one call with its result
    "event",  # something that happened to the session; see `Event`
]
Via = Literal[
    "typed",
    "queued",  # typed while the agent was working
    "undelivered",  # queued, and never shown to the agent
    "rejection",  # the reason given for refusing a tool call
    "answer",  # to a question tool; see `Turn.asked`
    "command",  # the arguments of a command that the client runs itself, so no reply is due
]
Event = Literal["interrupted", "api_error", "turn_ended", "compacted", "resumed"]
Action = Literal["shell", "edit", "read", "search", "ask", "todo", "plan", "delegate", "other"]
Outcome = Literal["ok", "failed", "rejected", "unknown"]


@dataclass(slots=True)
class ToolCall:
    name: str
    action: Action = "other"
    target: str = ""  # the command, query or path, on one clipped line
    files: list[str] = field(default_factory=list)
    outcome: Outcome = "unknown"  # `unknown`: no result was written
    output: str = ""  # clipped; a failure keeps more than a success
    output_line: int = 0
    # Short digests of an edit's old and new text: an edit that swaps them is a revert.
    before: str = ""
    after: str = ""


@dataclass(slots=True)
class Turn:
    line: int
    role: Role
    text: str = ""
    time: str = ""  # ISO 8601, when the transcript has one
    via: Via = "typed"  # how a user's words arrived
    asked: str = ""  # for an `answer`, the question that it answers
    event: Event | None = None
    tool: ToolCall | None = None
    file: str = ""  # set when the turn comes from another file, such as a subagent's
    abandoned: bool = False  # on a branch that the user rewound
    inherited: bool = False  # copied from the session that this one was forked from
    multiline: bool = False  # each newline in `text` is a newline in the file, as in Markdown

    def line_at(self, offset: int) -> int:
        """The transcript line that holds `text[offset]`."""
        return self.line + self.text.count("\n", 0, offset) if self.multiline else self.line
