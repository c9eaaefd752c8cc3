"""The entries of a session's working state. Hooks use them too, so they need no pydantic."""

from dataclasses import dataclass
from typing import Literal

Source = Literal["user", "agent", "thinking", "plan", "report", "summary", "tool", "model"]


@dataclass(slots=True)
class Noted:
    """Words of the transcript, less what "[…]" marks; or, when `source` is "model", a model's account of that line."""

    text: str
    line: int
    source: Source


@dataclass(slots=True)
class CheckRun:
    """The last run of a test, lint, type check or build."""

    command: str
    line: int
    result: Literal["passed", "failed", "unknown"]
    failing: list[str]


@dataclass(slots=True)
class Commit:
    """A commit that the session made. `on_branch` is what git says now, and null if it was not asked."""

    hash: str
    subject: str
    line: int
    on_branch: bool | None = None


@dataclass(slots=True)
class FileChange:
    """A file that the session wrote or removed. `now` is what git says."""

    path: str
    line: int
    change: Literal["created", "changed", "deleted"]
    now: Literal["uncommitted", "clean", "missing", "unchecked"] = "unchecked"
