"""A transcript, whichever agent wrote it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from extractors.turns import Turn
from recovery.core.ids import session_id
from recovery.transcripts.coverage.tally import Tally

Ending = Literal["finished", "interrupted", "awaiting_user"]
Recoverability = Literal["clean_close", "hung_after_reasoning", "hung_before_reasoning"]
TodoStatus = Literal["pending", "in_progress", "completed"]


@dataclass(slots=True)
class Damage:
    line: int
    problem: str
    offset: int = 0  # in bytes


@dataclass(slots=True)
class Unread:
    """Prose that is in no turn, and that the reader did not leave out on purpose."""

    share: float  # of the conversation's characters
    matters: bool  # enough to rule out a discard
    characters: int
    line: int  # of the first passage
    places: dict[str, int]  # passages, by the record's type and the field


@dataclass(slots=True)
class Todo:
    text: str
    status: TodoStatus
    line: int


@dataclass(slots=True)
class Session:
    format: str  # the reader's name, such as "claude-code"
    agent: str  # the program's name for people, such as "Claude Code"
    native_id: str = ""
    transcript: str = ""  # absolute path
    title: str = ""
    cwd: str = ""
    branch: str = ""
    parent_id: str = ""  # native id of the session that this one was forked or spawned from
    turns: list[Turn] = field(default_factory=list)
    todos: list[Todo] = field(default_factory=list)  # the list as it last stood
    damage: list[Damage] = field(default_factory=list)
    missing: str = (
        ""  # set when the transcript is known to lack a part, or was only partly understood: says how we know
    )
    stop_cause: str = ""  # set when the format itself shows that the run broke off: says why
    unknown_types: Counter[str] = field(default_factory=Counter)  # records that were skipped, by their type
    resume_command: str = ""  # the agent's own, shell-quoted
    unread: Unread | None = None
    tally: Tally = field(default_factory=Tally, repr=False, compare=False)  # emptied once `unread` is known

    @property
    def id(self) -> str:
        return session_id(self.agent, self.native_id)

    @property
    def spoken(self) -> bool:
        """Whether it holds more than events and slash commands."""
        return any(turn.role != "event" and turn.via != "command" for turn in self.turns)
