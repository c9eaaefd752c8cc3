"""What `recover` says about one session: the JSON contract."""

from pydantic import BaseModel, Field

from extractors.schema import Item, Reading
from recovery.store.doc import DocInfo
from recovery.store.working_state import CheckRun, Commit, FileChange, Noted
from recovery.transcripts.session import Damage, Ending, Recoverability, Todo, Unread
from recovery.workspace.claims import Claim
from recovery.workspace.project import Project
from recovery.workspace.risk import Verdict

FORMAT_VERSION = 1


class SessionInfo(BaseModel):
    id: str
    native_id: str
    transcript: str
    format: str
    agent: str
    title: str = ""
    cwd: str = ""
    branch: str = ""
    parent_id: str = ""
    started: str = ""
    ended: str = ""
    turns: int
    ending: Ending
    ending_detail: str
    recoverability: Recoverability
    damage: list[Damage] = []
    unknown_types: dict[str, int] = Field(default={}, description="Records of types that the reader skipped, counted.")
    unread: Unread | None = Field(
        default=None,
        exclude_if=lambda unread: unread is None,
        description="Prose that the reader did not understand. A real share of it makes the run incomplete.",
    )
    resume_command: str = ""


class State(BaseModel):
    """Where things stood when the transcript ended."""

    goal: str = ""
    last_request: str = ""
    last_reply: str = ""
    request_answered: bool = Field(default=False, description="Whether the last reply came after the last request.")
    in_flight: str = ""
    todos: list[Todo] = Field(default=[], description="Those still open.")
    done: list[str] = Field(default=[], description="Finished todos and commits made.")
    blockers: list[str] = Field(default=[], description="Commands that failed and never passed again.")
    files_touched: list[str] = []
    uncommitted: list[str] = []
    unverified_claims: list[Claim] = []
    # The working state. `memory.state` derives it for each use, and a stored record leaves it empty.
    request: list[Noted] = Field(default=[], description="What the user wants now, with what their words refer to.")
    goals: list[Noted] = Field(default=[], description="How the goal moved, oldest first.")
    history: list[Noted] = Field(default=[], description="Earlier requests and replies. They may not hold any more.")
    instructions: list[Noted] = Field(default=[], description="The user's rules.")
    progress: list[Noted] = Field(default=[], description="The step in flight, and what the agent had just found.")
    plan: Noted | None = Field(default=None, description="The last plan, if it was approved.")
    next_steps: list[Noted] = Field(default=[], description="Offline, the plan's steps whose files have no edit.")
    questions: list[Noted] = Field(default=[], description="Those that await the user.")
    finished: list[Noted] = Field(default=[], description="Work that a model found to be done.")
    dead_ends: list[Noted] = Field(default=[], description="What failed. Offline, commands that could not be run.")
    given_up: list[Noted] = Field(default=[], description="What a model found to have been dropped.")
    unreported: list[Noted] = Field(default=[], description="Background commands and subagents with no result.")
    references: list[Noted] = Field(default=[], description="Pull requests and issues.")
    checks: list[CheckRun] = []
    commits: list[Commit] = []
    files: list[FileChange] = []
    branch_now: str = ""
    read_to: int = Field(default=0, description="The last turn's line that a model's entries take into account.")

    @property
    def wanted(self) -> str:
        """The current request in one text: a model's if it is up to date, else the user's last words."""
        return " ".join(each.text for each in self.request if each.source == "model") or self.last_request

    @property
    def step(self) -> str:
        """The step in flight in one text, chosen likewise."""
        return " ".join(each.text for each in self.progress if each.source == "model") or self.in_flight


class WriteBack(BaseModel):
    """What `--write-back` added."""

    target: str
    files: list[str] = []
    items: list[str] = Field(default=[], description="Their ids.")
    warning: str = Field(default="", description="Why the workspace check will not find them.")


class Report(BaseModel):
    format_version: int = FORMAT_VERSION
    session: SessionInfo
    project: Project | None = None
    verdict: Verdict
    reason: str
    complete: bool = True
    problems: list[str] = Field(default=[], description="Why the run is not complete.")
    doubts: list[str] = Field(default=[], description="Why finding nothing at risk would not justify a discard.")
    notes: list[str] = Field(default=[], description="Anything else that the user should know.")
    extractor: str = "offline"
    state: State
    items: list[Item] = Field(description="Most important first.")
    reading: Reading | None = Field(default=None, exclude_if=lambda reading: reading is None)
    forgotten: bool = Field(default=False, exclude_if=lambda flag: not flag, description="So it was not stored.")
    written_back: WriteBack | None = Field(default=None, exclude_if=lambda written: written is None)
    doc: DocInfo | None = Field(default=None, exclude_if=lambda doc: doc is None, description="So it is no session.")

    @property
    def points(self) -> list[Item]:
        """Its items, and then the choices that were settled without debate, which the memory keeps too."""
        return [*self.items, *(self.reading.settled if self.reading else [])]

    @property
    def folders(self) -> list[str]:
        """Where to look for the workspace: where it was last checked, then where the session ran."""
        return [*([self.project.root] if self.project else []), self.session.cwd]
