"""What an indexing run did."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

Outcome = Literal["indexed", "unchanged", "skipped", "failed"]
Progress = Callable[[str, int, int], None]  # what is being done, how much of it is, and of how much


class UnplacedFolder(TypedDict):
    folder: str  # where the sessions ran; it is gone
    sessions: int
    command: str  # places them, with PROJECT replaced by their project's folder


@dataclass(slots=True)
class Summary:
    # These four count files, each of which may hold many sessions.
    indexed: int = 0
    unchanged: int = 0
    skipped: int = 0
    failed: int = 0
    sessions: int = 0  # whose records are new or have changed
    rechecked: int = 0
    read_by_model: int = 0
    links: int = 0  # that a model made between points
    unread: int = 0  # stored sessions that are worth a model's reading, and have not had it
    rebuilt: bool = False
    problems: list[dict[str, str]] = field(default_factory=list)  # each a path and a reason
    skips: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    waiting: list[Any] = field(default_factory=list)  # a model's requests that someone else is to answer
    placed: int = 0  # sessions whose folder is gone, and that this run gave to a project
    unplaced: int = 0  # stored sessions whose folder is gone, and whose project is not known
    unplaced_folders: list[UnplacedFolder] = field(default_factory=list)

    @property
    def found(self) -> int:
        return self.indexed + self.unchanged + self.skipped + self.failed

    def count(self, path: str, outcome: Outcome, reason: str = "") -> None:
        setattr(self, outcome, getattr(self, outcome) + 1)
        if outcome == "skipped":
            self.skips.append({"path": path, "reason": reason})
        elif reason:
            self.problem(path, reason)

    def problem(self, path: object, reason: object) -> None:
        self.problems.append({"path": str(path), "reason": str(reason)})
