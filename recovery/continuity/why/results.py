"""What `recover why` answers: the JSON contract."""

from typing import Literal

from pydantic import BaseModel, Field

from recovery.search.results import SearchResult

Basis = Literal["wrote", "edited", "committed"]


class Answer(BaseModel):
    current: SearchResult = Field(description="What stands today.")
    history: list[SearchResult] = Field(default=[], description="What it replaced or answered, oldest first.")
    disputes: list[SearchResult] = Field(default=[], description="What was said against it, and is not settled.")


class Commit(BaseModel):
    hash: str
    author: str
    date: str
    subject: str
    body: str = Field(description="Without its trailers.")


class Maker(BaseModel):
    """The session behind a line."""

    id: str
    agent: str
    title: str
    transcript: str
    date: str
    line: int = Field(description="Of the edit in the transcript, or else of the commit.")
    file: str = Field(default="", description="Set if that is in another file, such as a subagent's.")
    basis: Basis = Field(
        description="`wrote`: its edit holds the line. `edited`: it changed the file at that time, and the edit's text "
        "is not known. `committed`: it made the commit, and no edit of its own holds the line."
    )


class Origin(BaseModel):
    """Where a line came from. With no `line`, where the file did."""

    file: str
    line: int | None = None
    text: str = ""
    commit: Commit | None = Field(default=None, description="Null if it is not committed.")
    session: Maker | None = None


class Why(BaseModel):
    answers: list[Answer] = Field(default=[], description="Best first. Empty if it is not known.")
    related: list[SearchResult] = Field(default=[], description="With no answer: points on a subject near to it.")
    quotes: list[SearchResult] = Field(default=[], description="Excerpts and passages. They may not hold any more.")
    origin: Origin | None = Field(default=None, description="Only for a file.")
    unread: int = Field(default=0, description="The project's sessions that no model has read.")
    complete: bool = Field(default=True, description="False if part of the store is damaged. `notes` says so.")
    notes: list[str] = []
