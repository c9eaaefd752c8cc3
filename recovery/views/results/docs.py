"""What became of each file in an import of docs."""

from typing import Literal

from pydantic import BaseModel, Field

from recovery.store.doc import ArticleType, ContextType

Status = Literal["imported", "updated", "unchanged", "remaining", "skipped", "failed"]


class DocOutcome(BaseModel):
    path: str
    status: Status = "skipped"
    reason: str = Field(default="", description="Why it was skipped, or failed.")
    id: str = ""
    article_type: ArticleType | None = None
    context_type: ContextType | None = None
    tokens: int = 0
    kept_because: str = Field(default="", description="Why the cleanup script leaves the file.")


class DocsReport(BaseModel):
    """The six counts after `found` add up to it."""

    dry_run: bool
    found: int = 0
    imported: int = 0
    updated: int = 0
    unchanged: int = 0
    remaining: int = Field(default=0, description="New or changed, but beyond the limit.")
    skipped: int = 0
    failed: int = 0
    tokens_stored: int = 0
    tokens_saved: int = Field(default=0, description="In the files that the cleanup script removes.")
    cleanup_script: str | None = None
    docs: list[DocOutcome] = []
    notes: list[str] = []
