"""The one schema that every extractor fills."""

from typing import Literal

from pydantic import BaseModel, Field

Kind = Literal["decision", "ruled_out", "constraint", "open_question"]
Author = Literal["user", "agent"]
FactRole = Literal["goal", "request", "in_flight", "next", "question", "instruction", "done", "dead_end"]
Status = Literal["recorded", "outcome_only", "absent", "unchecked"]


class Evidence(BaseModel):
    """Words of the transcript, exactly as it has them."""

    line: int
    quote: str
    offset: int = Field(default=0, description="Where the quote starts in its turn's text.")
    file: str | None = Field(default=None, exclude_if=lambda file: file is None)


class Said(BaseModel):
    """Whole sentences of one turn, exactly as the transcript has them, with who said them."""

    speaker: Author
    text: str
    line: int


class Rejected(BaseModel):
    option: str
    why: str = ""


class WorkspaceCheck(BaseModel):
    """Whether the workspace already knows an item."""

    status: Status = "unchecked"
    where: str = ""
    passage: str = Field(default="", description="The words found at `where`.")
    doubt: float = Field(default=0.0, description="The chance that what was taken for a record is not one.")
    conflict: str | None = Field(default=None, description="A place in the workspace that says the opposite.")


class Item(BaseModel):
    """One piece of judgment."""

    id: str = ""
    kind: Kind
    by: Author
    statement: str
    why: str = ""
    why_is_guess: bool = Field(default=False, description="`why` is the likeliest reason nearby, and may be none.")
    context: str = Field(default="", description="What it answers, when the statement needs that to make sense.")
    rejected: list[Rejected] = []
    tradeoff: str = ""
    files: list[str] = []
    deferred: bool = False
    trusted: bool = False
    review: Literal["confirmed", "corrected", "dismissed"] | None = Field(
        default=None, exclude_if=lambda review: review is None, description="What the user last said of it."
    )
    score: float = Field(default=0.0, description="From 0 to 1: how likely it is that the next session needs this.")
    date: str = ""
    evidence: list[Evidence] = Field(min_length=1)
    said: list[Said] = Field(
        default=[], exclude_if=lambda said: not said, description="An excerpt's words and what was said back, in order."
    )
    last_mention: int | None = Field(
        default=None,
        exclude_if=lambda line: line is None,
        description="The line where an excerpt's subject last came up, if that is after `said`.",
    )
    before: str = Field(default="", exclude_if=lambda text: not text, description="What held until this changed it.")
    questions: list[str] = Field(
        default=[], exclude_if=lambda asked: not asked, description="Questions that it answers."
    )
    workspace: WorkspaceCheck = Field(default_factory=WorkspaceCheck)

    @property
    def at_risk(self) -> bool:
        return self.workspace.status != "recorded"

    @property
    def exchange(self) -> list[Said]:
        """What is shown of an excerpt: `said`, or else its first quote."""
        return self.said or [Said(speaker=self.by, text=self.evidence[0].quote, line=self.evidence[0].line)]


class Fact(BaseModel):
    """One thing that a successor must be told, in a model's words."""

    role: FactRole
    text: str
    evidence: Evidence


class Reading(BaseModel):
    """What a model says of a session beside its items, as of the last line that it read."""

    title: str = ""
    state: list[Fact] = Field(default=[], description="In the order of the conversation.")
    given_up: list[Fact] = Field(default=[], description="What the session held for a while, and then dropped.")
    settled: list[Item] = Field(
        default=[], description="Choices that nobody argued over, and that later work could undo."
    )


class Extraction(BaseModel):
    """An extractor's items, most important first, and whatever kept it from finishing."""

    extractor: str
    items: list[Item] = []
    reading: Reading | None = None
    problems: list[str] = []
    doubts: list[str] = Field(default=[], description="Why finding nothing would not prove that there is nothing.")
