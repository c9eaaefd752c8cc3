"""A result, with what is known of it while the results are put in order."""

from dataclasses import dataclass
from functools import cached_property

from recovery.search.candidates import Candidate
from recovery.search.embedding import Vector
from recovery.search.index.rows import Row
from recovery.search.nearness import vectors
from recovery.search.results import SearchResult


@dataclass(eq=False)
class Hit:
    result: SearchResult
    row: Row
    time: str = ""  # when it was said, as `in_utc` gives it
    rests_on: str = ""  # for talk, the id of the point of its session that it is about
    only_repeats: bool = False  # it adds nothing to that point

    @property
    def is_talk(self) -> bool:
        """Whether it is a passage or an excerpt."""
        return bool(self.result.session) and self.result.kind != "doc" and not self.result.trusted

    @property
    def source(self) -> str:
        """Its session. Each logged entry is a source of its own."""
        return self.result.session or self.result.id

    @cached_property
    def meaning(self) -> Vector:
        return vectors([self.result.statement], keep=False)[0]  # type: ignore[no-any-return]


def hits_of(results: list[SearchResult], ranked: list[Candidate]) -> list[Hit]:
    # A doc's result has the doc's id, and comes from its best row.
    by_id = {each.row.session if each.row.kind == "doc" else each.row.id: each for each in reversed(ranked)}
    return [Hit(result, by_id[result.id].row) for result in results]
