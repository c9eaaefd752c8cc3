"""A result, with what is known of it while the results are put in order."""

from dataclasses import dataclass
from functools import cached_property

from recovery.search.current.talk import Basis
from recovery.search.embedding import Vector
from recovery.search.index.rows import Row
from recovery.search.nearness import vectors
from recovery.search.results import SearchResult


@dataclass(eq=False)
class Hit:
    result: SearchResult
    row: Row
    basis: Basis
    time: str  # when it was said, as `in_utc` gives it

    @property
    def source(self) -> str:
        """Its session. Each logged entry is a source of its own."""
        return self.result.session or self.result.id

    @cached_property
    def meaning(self) -> Vector:
        return vectors([self.result.statement], keep=False)[0]  # type: ignore[no-any-return]
