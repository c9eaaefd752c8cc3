"""One thing that a repository states."""

from typing import NamedTuple


class Stated(NamedTuple):
    id: str  # from its words, so that it is the same in any clone and after a move, and another after an edit
    source: str  # "commit", "adr" or "instructions"
    kind: str
    statement: str
    why: str = ""
    time: str = ""  # ISO 8601; empty if the history is too shallow to tell
    place: str = ""  # a file, or a commit's hash
    line: int = 0  # 0 for a commit
    quote: str = ""
    topic: str = ""  # the heading that it is under
    files: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()
    superseded_by: str = ""
    shared: str = ""  # the id of the point that `share` wrote its file from. It is its own id too, until an edit
    from_developer: bool = False  # its file says that a person, and not an agent, made the point
    withdrawn: bool = False  # it says only that this file was deleted or deprecated

    @property
    def where(self) -> str:
        return f"{self.place}:{self.line}" if self.line else f"commit {self.place[:7]}"
