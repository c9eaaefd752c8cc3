"""One module an agent. To add one, write a module that fits `Reader` and name it in `SPECIFIC`."""

from collections.abc import Iterator
from importlib import import_module
from typing import Protocol, cast

from recovery.transcripts import plugins
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source


class Reader(Protocol):
    AGENT: str

    def detect(self, source: Source) -> bool:
        """Whether the content is in this format."""

    def read(self, source: Source) -> Iterator[Session]:
        """At least one session, oldest first."""


HISTORIES = ("specstory", "aider")  # these can quote other formats' records
# The first match wins, and a module is imported only when its turn comes.
SPECIFIC = (
    *HISTORIES,
    "qwen",  # has Claude Code's envelope
    "claude_code",
    "codex",
    "gemini",
    "opencode",
    "copilot",
    "pi",
    "droid",
    "kiro",
    "kimi",
    "grok",
    "antigravity",
    "goose",
    "amp",
    "openhands",
    "claude_stream",
    "vscode_chat",
    "cursor",
    "chatgpt",
    "claude_ai",
    "cline",
)
TEXTS = ("labelled_text", "claude_text")
LOOSE = ("messages", *TEXTS)  # asked after any reader that another package installs


class _Deferred:
    """A built-in reader, imported when it is first asked something."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> object:
        return getattr(import_module(f"{__name__}.{self._name}"), attribute)


READERS = [cast(Reader, _Deferred(name)) for name in SPECIFIC + LOOSE]


def sessions_in(source: Source) -> Iterator[Session] | None:
    """None if no reader knows the format."""
    specific, loose = READERS[: len(SPECIFIC)], READERS[len(SPECIFIC) :]
    if not source.opens_as_json and (text := _first_match(READERS[-len(TEXTS) :], source)):
        # Any records in it are quotations.
        return _first_match(specific[: len(HISTORIES)], source) or plugins.find(source) or text
    return _first_match(specific, source) or plugins.find(source) or _first_match(loose, source)


def agents() -> list[str]:
    return sorted({reader.AGENT for reader in READERS}, key=str.casefold)


def _first_match(readers: list[Reader], source: Source) -> Iterator[Session] | None:
    return next((reader.read(source) for reader in readers if reader.detect(source)), None)
