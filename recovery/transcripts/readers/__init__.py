"""One module an agent. To add one, write a module that fits `Reader` and list it in `READERS`."""

from collections.abc import Iterator
from typing import Protocol

from recovery.transcripts import plugins
from recovery.transcripts.readers import (
    aider,
    chatgpt,
    claude_ai,
    claude_code,
    claude_stream,
    claude_text,
    cline,
    codex,
    copilot,
    cursor,
    gemini,
    labelled_text,
    messages,
    opencode,
    pi,
    specstory,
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
    specstory,  # these two can quote other formats' records
    aider,
    codex,
    gemini,
    opencode,
    copilot,
    pi,
    claude_code,
    claude_stream,
    vscode_chat,
    cursor,
    chatgpt,
    claude_ai,
    cline,
    messages,
    labelled_text,
    claude_text,
]


def sessions_in(source: Source) -> Iterator[Session] | None:
    """None if no reader knows the format. Installed readers are asked before the loose formats, `messages` onward."""
    loose = READERS.index(messages)
    reader = next((reader for reader in READERS if reader.detect(source)), None)
    if reader and reader in READERS[:loose]:
        return reader.read(source)
    return plugins.find(source) or (reader.read(source) if reader else None)
