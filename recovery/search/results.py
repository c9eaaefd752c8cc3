"""What `recover search` answers: the JSON contract."""

from typing import Literal

from pydantic import BaseModel, Field

from extractors.schema import Author, Item, Kind
from recovery.store.doc import ArticleType, ContextType

ResultKind = Kind | Literal["note", "watch", "fact", "passage", "doc", "error", "command"]


class Step(BaseModel):
    """An edited file's path, a command, or the opening words of the agent or the user, as the transcript has them."""

    kind: Literal["edit", "command", "agent", "user"]
    text: str
    line: int
    file: str | None = Field(default=None, exclude_if=lambda file: file is None)
    failed: bool = False
    error: str = Field(default="", description="The first telling line of a command that failed.")


class Ran(BaseModel):
    """A command that a session ran, and what came of it."""

    command: str
    output: list[str] = Field(default=[], description="The telling lines, if it failed.")
    outcome: Literal["fixed", "passed_unchanged", "not_shown_fixed", "passed", "unknown"]
    similar: bool = Field(default=False, description="Its error resembles the query, and is not the same.")
    steps: list[Step] = Field(default=[], description="What came between the failure and `passed`, in order.")
    steps_left_out: int = 0
    passed: Step | None = Field(default=None, description="The later run that passed.")
    said_after: Step | None = Field(default=None, description="The agent's next words, where `steps` has none.")


class SearchResult(Item):
    """An item, or a passage or doc in an item's shape, with where it came from."""

    kind: ResultKind  # type: ignore[assignment]
    by: Author | Literal["repository"]  # type: ignore[assignment]
    score: float = Field(default=0.0, description="From 0 to 1: how well it fits the query.")
    session: str = Field(description="The session's id; empty for a log entry, and for the repository.")
    transcript: str
    also: list[str] = Field(default=[], description="The quotes that search added: other matches on the same point.")
    superseded_by: str | None = None
    disputed_by: str | None = Field(default=None, description="What was said against this rule, which still holds.")
    repeats: int = Field(default=0, description="How many other points say the same, and are left out for it.")
    later_talk: str | None = Field(
        default=None, description="A result from a later session on the same subject. It may or may not agree."
    )
    source: Literal["commit", "adr", "instructions"] | None = Field(
        default=None, exclude_if=lambda given: given is None, description="What states it, if the repository does."
    )
    where: str | None = Field(
        default=None, exclude_if=lambda given: given is None, description="Then its commit, or its file and line."
    )
    files_since: dict[str, Literal["deleted", "rewritten"]] = Field(
        default={}, description="Those of its files that were deleted or mostly replaced after its date."
    )
    run: Ran | None = Field(
        default=None, exclude_if=lambda given: given is None, description="For the kinds `error` and `command`."
    )
    article_type: ArticleType | None = Field(default=None, exclude_if=lambda given: given is None)
    context_type: ContextType | None = Field(default=None, exclude_if=lambda given: given is None)


class SearchResults(BaseModel):
    results: list[SearchResult] = Field(default=[], description="Best first.")
    notes: list[str] = []
    weak: bool = Field(default=False, description="Even the best result is only somewhat near the query.")
