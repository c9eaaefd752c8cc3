"""Numbered lines of a text transcript, and turning runs of them into turns."""

import re
from collections.abc import Sequence

from extractors.turns import Role, Turn, Via
from recovery.transcripts.builder import SessionBuilder

Line = tuple[int, str]

SUMMARY_PROMPT = "This session is being continued from a previous conversation"

FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)([^`]*+)$")
_RULES = ("", "---", "***", "* * *")


class Fence:
    """Follows Markdown code fences, a line at a time."""

    def __init__(self) -> None:
        self.marker = ""  # of the fence that is open

    def covers(self, text: str) -> bool:
        """Whether the next line is code, or one of the markers around it."""
        match = FENCE.match(text)
        if match and not self.marker:
            self.marker = match[1]
        elif match and match[1].startswith(self.marker) and not match[2].strip():
            self.marker = ""
        return bool(match or self.marker)


def joined(lines: Sequence[Line]) -> str:
    return "\n".join(text for _, text in lines)


def trimmed(lines: Sequence[Line]) -> Sequence[Line]:
    """Without the blank lines and rules that part one message from the next."""
    filled = [index for index, (_, text) in enumerate(lines) if text.strip() not in _RULES]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def add_prose(builder: SessionBuilder, role: Role, lines: Sequence[Line], via: Via = "typed") -> list[Turn]:
    """`lines` must be consecutive in the file, so that each quote can be traced to its line."""
    if not (lines := trimmed(lines)):
        return []
    builder.line = lines[0][0]
    if role == "user":
        return builder.prompt(joined(lines), via, multiline=True)
    return builder.say(role, joined(lines), multiline=True)
