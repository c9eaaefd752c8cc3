"""One module an agent. To add one, write a module that fits `Reader` and list it in `READERS`."""

from collections.abc import Iterator
from typing import Protocol

from recovery.transcripts.readers import (
    chatgpt,
    claude_ai,
    claude_code,
    cline,
    codex,
    copilot,
    cursor,
    gemini,
    messages,
    opencode,
    pi,
    vscode_chat,
)
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source


class Reader(Protocol):
    AGENT: str

    def detect(self, source: Source) -> bool:
        """Whether the content is in this format."""

    def read(self, source: Source) -> Iterator[Session]:
        """At least one session, oldest first."""


# The first match wins.
READERS: list[Reader] = [
    codex,
    gemini,
    opencode,
    copilot,
    pi,
    claude_code,
    vscode_chat,
    cursor,
    chatgpt,
    claude_ai,
    cline,
    messages,
]
