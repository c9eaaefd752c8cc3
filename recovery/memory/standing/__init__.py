"""What stands for a project, from its points, reviews and links. Search, show, boot, hooks, check and pages all ask here."""

from collections.abc import Sequence, Set
from typing import TYPE_CHECKING, cast

from recovery.core.sandbox import is_store_read_only
from recovery.memory import database
from recovery.memory.entries import Entry
from recovery.memory.points import Point
from recovery.memory.positions import Position
from recovery.memory.standing.linked import Linked
from recovery.memory.standing.logged import Logged
from recovery.memory.standing.reader import BEHIND
from recovery.memory.standing.sessions import Sessions
from recovery.memory.sync import sync

if TYPE_CHECKING:
    from recovery.memory.outlines import Outline
    from recovery.memory.rule_outlines import RuleOutline


def standing(project: str, *, fresh: bool = True, thorough: bool = True) -> "Standing":
    """What stands for the project with this key, as of now.

    With `fresh=False`, as in a hook, it waits for no other process and no rebuild: `behind` says if that left anything out.
    A store that cannot be written to is read in the same way. For `thorough`, see `sync`.
    """
    fresh = fresh and not is_store_read_only()
    level = sync(project, hurried=not fresh, thorough=thorough)
    memory = Standing(project, "" if level else BEHIND, hurried=not fresh)
    if fresh:
        from recovery.memory import repository

        if repository.is_linked(project):
            memory.look_at_repository()
    return memory


def successors(project: str | None) -> dict[str, str]:
    """For each point or entry that no longer stands, the id of what replaced or answered it. None is every project."""
    if project:
        standing(project)
    else:
        sync()
    query = "SELECT old, new FROM links WHERE relation != 'repeats' AND (?1 IS NULL OR project = ?1)"
    with database.reading() as rows:
        return dict(rows.execute(query, (project,)))


def last_stored_turn(session: str) -> str | None:
    """The fingerprint of the turn that a session's record ends with, if it has a record."""
    with database.reading(hurried=True) as rows:
        return cast(
            str | None, rows.execute("SELECT max(last_turn) FROM sessions WHERE id = ?", (session,)).fetchone()[0]
        )


def unread_everywhere() -> int:
    """How many sessions of all projects are left for a model to read, as of the last sync."""
    with database.reading() as rows:
        return int(rows.execute("SELECT count(*) FROM sessions WHERE unread_tokens > 0").fetchone()[0])


class Standing(Logged, Sessions, Linked):
    """Answers for one project. What was dismissed or replaced is left out, unless a method's name says `every`.

    No excerpt is given unless it is asked for by that name.
    """

    def positions(self, *, repository: bool = True) -> list[Position]:
        """All that is in force: the entries that are not pending, the points, settled choices too, and last what the
        `repository` states. Asking for that may start git, and set `behind`.
        """
        stated = (
            [Position.of_stated(each) for each in self.every_stated() if not each.superseded_by] if repository else []
        )
        entries = (Position.of_entry(entry) for entry in self.entries() if not entry.pending)
        return [*entries, *map(Position.of_point, self.points(settled=True)), *stated]

    def every_position(self, *, repository: bool = True, look: bool = True) -> list[Position]:
        """The same, with what was replaced and what is repeated. Without a `look`, the repository is as last seen."""
        stated = map(Position.of_stated, self.every_stated(look=look) if repository else ())
        entries = (Position.of_entry(entry) for entry in self.every_entry() if not entry.pending)
        return [*entries, *map(Position.of_point, self.every_point(settled=True)), *stated]

    def positions_named(self, ids: Set[str], *, repository: bool = True) -> dict[str, Position]:
        """Of `every_position`, those with these ids. The repository is as last seen."""
        from recovery.memory.links import positions_of

        own = self._read(lambda rows: list(positions_of(rows, self.project, ids).values()))
        known = self.every_stated(look=False) if repository else []
        stated = (Position.of_stated(each) for each in known if each.id in ids)
        return {each.id: each for each in (*own, *stated)}

    def outlines(self, words: Sequence[str] = ()) -> list["Outline"]:
        """Of `every_position`, just enough to filter and order each. Given `words`, only those that hold them all."""
        from recovery.memory import outlines

        stated = [Position.of_stated(each) for each in self.every_stated() if not each.withdrawn]
        return self._read(lambda rows: outlines.holding(rows, self.project, stated, words))

    def rule_outlines(self) -> list["RuleOutline"]:
        """Of the `entries` that are not pending and then the `points`, settled choices too, the words of each rule."""
        from recovery.memory import rule_outlines

        return self._read(lambda rows: rule_outlines.read(rows, self.project))

    def time_of(self, key: str, session: str) -> str:
        """When a session's item was said, or with no session, when an entry was logged. Empty if it is not there."""
        if session:
            return next((point["time"] for point in self._points("session = ? AND id = ?", session, key)), "")
        return next((entry.time for entry in self._entries("id = ?", key)), "")

    def forbidding(self, asked: Set[str], limit: int) -> tuple[list[Entry], list[Point]]:
        """Of what rules something out, the entries and the points that share most with these terms."""
        from heapq import nlargest

        from recovery.memory import term_table

        best = self._read(lambda rows: nlargest(limit, term_table.forbidding(rows, self.project, asked)))
        ranks = {key: rank for rank, (_, key) in enumerate(best)}
        if not ranks:
            return [], []
        entries, points = self.entries_named(ranks), self.points_named(ranks)
        return sorted(entries, key=lambda entry: ranks[entry.id]), sorted(points, key=lambda point: ranks[point["id"]])

    def holding(self, asked: Set[str]) -> list[tuple[str, bool, set[str]]]:
        """Of `every_entry` and `every_point`, settled choices too, those with these terms: see `term_table.holding`."""
        from recovery.memory import term_table

        return self._read(lambda rows: term_table.holding(rows, self.project, asked))

    def statement_count(self) -> int:
        """How many `holding` looks through."""
        query = """SELECT (SELECT count(*) FROM points WHERE project = ?1 AND trusted = 1)
                        + (SELECT count(*) FROM entries WHERE project = ?1 AND shelf IS NOT NULL)"""
        return int(self._ask(query)[0][0])
