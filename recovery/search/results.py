"""What `recover search` answers: the JSON contract."""

from typing import Literal

from pydantic import BaseModel, Field

from extractors.schema import Author, Item, Kind
from recovery.store.doc import ArticleType, ContextType

ResultKind = Kind | Literal["note", "watch", "fact", "passage", "doc"]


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
    article_type: ArticleType | None = Field(default=None, exclude_if=lambda given: given is None)
    context_type: ContextType | None = Field(default=None, exclude_if=lambda given: given is None)


class SearchResults(BaseModel):
    results: list[SearchResult] = Field(default=[], description="Best first.")
    notes: list[str] = []
