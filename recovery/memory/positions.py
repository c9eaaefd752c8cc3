"""A session's point, a logged entry or what the repository states, in the one shape in which they are linked and guarded."""

from datetime import UTC, datetime
from typing import Any, NamedTuple

from recovery.memory.entries import RULES, Entry
from recovery.memory.points import Point
from recovery.workspace.stated.statement import Stated


class Position(NamedTuple):
    id: str
    kind: str
    by: str  # "user", "agent" or "repository"
    statement: str
    why: str
    time: str  # when it was said: ISO 8601 in UTC, of fixed width, or empty
    session: str = ""  # empty for a logged entry, and for the repository
    quote: str = ""
    spans: tuple[tuple[str, int, int, int], ...] = ()  # where each of its quotes is: file, line, offset and length
    files: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()
    before: str = ""
    questions: tuple[str, ...] = ()
    vouched: bool = False  # the user confirmed or corrected it
    deferred: bool = False
    settled: bool = False  # nobody argued over it
    source: str = ""  # of what the repository states: "commit", "adr" or "instructions"
    where: str = ""  # and its place there: "commit 9f2c1ab", or "docs/adr/0003-queue.md:12"

    @classmethod
    def of_point(cls, point: Point) -> "Position":
        return cls(
            point["id"],
            point["kind"],
            point["by"],
            point["statement"],
            point["why"],
            in_utc(point["time"]) or in_utc(point["date"]),
            session=point["session"],
            quote=point["evidence"][0]["quote"],
            spans=tuple(map(tuple, point["spans"])),
            files=tuple(point["files"]),
            rejected=tuple(each["option"] for each in point["rejected"]),
            before=point["before"],
            questions=tuple(point["questions"]),
            vouched=bool(point["review"]),
            deferred=point["deferred"],
            settled=point["settled"],
        )

    @classmethod
    def of_entry(cls, entry: Entry) -> "Position":
        said = entry.id, entry.kind, entry.by, entry.text, entry.why, entry.time
        return cls(*said, quote=entry.text, files=entry.files, vouched=bool(entry.review))

    @classmethod
    def of_stated(cls, stated: Stated) -> "Position":
        said = stated.id, stated.kind, "repository", stated.statement, stated.why, in_utc(stated.time)
        return cls(
            *said,
            quote=stated.quote,
            files=stated.files,
            rejected=stated.rejected,
            source=stated.source,
            where=stated.where,
        )

    @property
    def from_repository(self) -> bool:
        """Then it is no record: it has no session, and lasts only as long as its commit or its lines do."""
        return bool(self.source)

    @property
    def is_users(self) -> bool:
        return self.by == "user" or self.vouched

    @property
    def is_users_rule(self) -> bool:
        return self.is_users and self.kind in RULES

    @property
    def is_open(self) -> bool:
        return self.kind == "open_question" or self.deferred

    def as_side(self) -> dict[str, Any]:
        """What a link keeps of it: its quote, and enough to find it again after a new extraction."""
        side = {"id": self.id, "session": self.session, "quote": self.quote, "spans": list(map(list, self.spans))}
        return side | ({"source": self.source, "where": self.where, "time": self.time} if self.source else {})


def in_utc(time: str) -> str:
    """In the log's format, which sorts as text. Empty if it is no time, since some transcripts have none."""
    try:
        moment = datetime.fromisoformat(time)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat(timespec="microseconds")
    except (ValueError, OverflowError):
        return ""
