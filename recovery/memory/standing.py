"""What stands for a project, from its points, reviews and links. Search, show, boot, hooks, check and pages all ask here."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import suppress
from functools import cache
from heapq import nlargest
from typing import Any, cast

from recovery.core.errors import GitError
from recovery.core.home import home_path
from recovery.core.sandbox import is_store_read_only
from recovery.memory import database, events, log_table, stated_table
from recovery.memory.entries import Entry
from recovery.memory.link_log import Link
from recovery.memory.places import weigh
from recovery.memory.points import Point, SessionFacts, Unread
from recovery.memory.positions import Position
from recovery.memory.sync import sync, take_in_writes
from recovery.store import log
from recovery.workspace.stated.statement import Stated

BEHIND = "recover has not caught up with its store, so this may be incomplete or out of date. `recover index` does it."

_POINTS = "points LEFT JOIN links ON links.project = points.project AND old = id"
_ENTRIES = "entries LEFT JOIN links ON links.project = entries.project AND old = id"
_NEWEST_FIRST = "ended DESC, session DESC, number"


def standing(project: str, *, fresh: bool = True) -> "Standing":
    """What stands for the project with this key, as of now.

    With `fresh=False`, as in a hook, it waits for no other process and no rebuild: `behind` says if that left anything out.
    A store that cannot be written to is read in the same way.
    """
    fresh = fresh and not is_store_read_only()
    level = sync(project, hurried=not fresh)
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


class Standing:
    """Answers for one project. What was dismissed or replaced is left out, unless a method's name says `every`.

    No excerpt is given unless it is asked for by that name.
    """

    def __init__(self, project: str, behind: str, *, hurried: bool) -> None:
        self.project, self.behind, self._hurried = project, behind, hurried
        self._looked, self.repository_problem = hurried, ""

    def look_at_repository(self) -> None:
        """Take in what changed there, once, unless this is in a hurry. If git fails, `behind` says so."""
        if not self._looked:
            self._looked = True
            self._take_in_repository(commits=True)

    def look_at_shared_files(self) -> None:
        """As `look_at_repository`, for a hook: a pull may have brought a teammate's points."""
        if not is_store_read_only():
            self._take_in_repository(commits=False)

    def _take_in_repository(self, *, commits: bool) -> None:
        from recovery.memory import repository

        self.repository_problem = repository.refresh(self.project, commits=commits)
        self.behind = self.repository_problem or self.behind
        take_in_writes(self.project)

    def entries(self) -> list[Entry]:
        """The logged entries, newest first. Those that are `pending` are not yet in force."""
        return [entry for entry in reversed(self.every_entry()) if not entry.superseded_by]

    def every_entry(self, *, dismissed: bool = False) -> list[Entry]:
        """The logged entries, oldest first, with those that were replaced, and if asked those that were `dismissed`."""
        entries = self._entries("1")
        return entries if dismissed else [entry for entry in entries if entry.review != "dismissed"]

    def points(self, *, limit: int = -1, settled: bool = False) -> list[Point]:
        """The sessions' points, the latest session's first; and if asked, the choices `settled` without debate.

        Of several that repeat each other, one is given, with the count of the others.
        """
        return self._points("trusted = 1 AND new IS NULL AND settled <= ?", settled, limit=limit)

    def points_in_role(self, role: str, limit: int) -> list[Point]:
        """Of the `points` in one role, those that the user reviewed, and then the latest."""
        return self._points("role != '' AND role = ? AND new IS NULL", role, limit=limit, first="reviewed DESC,")

    def count_by_role(self) -> dict[str, int]:
        query = (
            f"SELECT role, count(*) FROM {_POINTS} WHERE points.project = ? AND role != '' AND new IS NULL GROUP BY 1"
        )
        return dict(self._ask(query))

    def every_point(self, *, settled: bool = False) -> list[Point]:
        """The sessions' points, with those that were replaced, and each of those that repeat each other."""
        return self._points("trusted = 1 AND settled <= ?", settled)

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

    def every_stated(self, *, look: bool = True) -> list[Stated]:
        """What the repository states, with what was replaced. Without a `look`, it is as it was last seen."""
        if look:
            self.look_at_repository()
        later = dict(self._ask("SELECT old, new FROM links WHERE project = ? AND relation != 'repeats'"))
        stated = self._read(lambda rows: stated_table.stated_of(rows, self.project))
        return [each._replace(superseded_by=later.get(each.id, "")) for each in stated]

    def shared_points(self) -> list[Stated]:
        """What others shared and is in force, without what disputes a rule. Looks at the repository's files alone."""
        if not self._looked:
            self._take_in_repository(commits=False)
        if not (shared := self._read(lambda rows: stated_table.shared_of(rows, self.project, held=False))):
            return []
        out = {*self.giving_way(), *(key for (key,) in self._ask("SELECT against FROM disputes WHERE project = ?"))}
        return [each for each in shared if not (each.withdrawn or each.id in out)]

    def files_since(self, points: Iterable[tuple[str, str, Iterable[str]]]) -> dict[str, dict[str, str]]:
        """Of points given as id, date and files, those with files that were since "deleted" or "rewritten", by file.

        In a hurry it starts no git, and gives what was last found. If git fails, `behind` says so.
        """
        from recovery.memory.fates import fates_of

        named = {key: [(file, date[:10]) for file in files] for key, date, files in points}
        try:
            fates = fates_of(self.project, {each for own in named.values() for each in own}, hurried=self._hurried)
        except GitError as error:
            self.behind = self.behind or f"Whether files were since deleted or rewritten is not known: {error}"
            return {}
        found = {key: {each[0]: fates[each] for each in own if fates.get(each)} for key, own in named.items()}
        return {key: files for key, files in found.items() if files}

    def every_link(self) -> list[Link]:
        """The log's links, oldest first, the dismissed too."""
        return [
            Link(*json.loads(body))
            for (body,) in self._ask("SELECT body FROM every_link WHERE project = ? ORDER BY rowid")
        ]

    def giving_way(self) -> dict[str, tuple[str, str]]:
        """For each point or entry that is left out, the one that stands for it, and their relation."""
        return {
            old: (new, how) for old, new, how in self._ask("SELECT old, new, relation FROM links WHERE project = ?")
        }

    def disputes(self) -> list[Link]:
        """The links that would retire a rule of the user's, and that await `confirm` or `dismiss`."""
        open_ones = set(self._ask("SELECT rule, against FROM disputes WHERE project = ?"))
        if not open_ones:
            return []
        links = [link for link in self.every_link() if link.relation == "replaces" and link.review != "dismissed"]
        # A link to a repeat of the rule disputes the rule too.
        by_later, by_pair = {link.later: link for link in links}, {(link.earlier, link.later): link for link in links}
        found = ((rule, by_pair.get((rule, against)) or by_later[against]) for rule, against in sorted(open_ones))
        return [link._replace(earlier=rule, disputed=True) for rule, link in found]

    def excerpts(self, session: str | None = None) -> list[Point]:
        """The excerpts of one session or of all, the latest session's first. They may be quoted, and never stated."""
        return self._points("trusted = 0 AND new IS NULL AND session = coalesce(?, session)", session)

    def every_item_of(self, session: str) -> list[Point]:
        """A session's points, settled choices and excerpts, with those that were replaced or are repeated."""
        return self._points("session = ?", session)

    def time_of(self, key: str, session: str) -> str:
        """When a session's item was said, or with no session, when an entry was logged. Empty if it is not there."""
        if session:
            return next((point["time"] for point in self._points("session = ? AND id = ?", session, key)), "")
        return next((entry.time for entry in self._entries("id = ?", key)), "")

    def every_excerpt(self) -> list[Point]:
        """The sessions' excerpts, with those that a point replaced."""
        return self._points("trusted = 0")

    def points_at(
        self, places: Mapping[str, float], wanted: Callable[[Point], bool], limit: int, *, excerpts: bool = False
    ) -> list[tuple[Point, float]]:
        """The points, and if asked the `excerpts`, that weigh most at these weighted places, heaviest first."""
        query = f"""SELECT place, number, weight FROM places CROSS JOIN {_POINTS}
                    WHERE places.project = ? AND place IN (SELECT value FROM json_each(?)) AND number = point
                    AND (trusted OR ?) AND new IS NULL ORDER BY {_NEWEST_FIRST}"""
        found: dict[str, dict[int, float]] = defaultdict(dict)
        order: dict[int, int] = {}
        for place, number, weight in self._ask(query, json.dumps(list(places)), excerpts):
            if place in places:
                found[place][number] = weight
                order.setdefault(number, len(order))
        weights = weigh(found, places)
        best: list[tuple[Point, float]] = []
        for number in sorted(weights, key=lambda number: (-weights[number], order[number])):
            best += [(point, weights[number]) for point in self._points("number = ?", number) if wanted(point)]
            if len(best) >= limit:
                break
        return best

    def forbidding(self, asked: Set[str], limit: int) -> tuple[list[Entry], list[Point]]:
        """Of what rules something out, the entries and the points that share most with these terms."""
        query = f"""SELECT id, forbids FROM {_ENTRIES} WHERE entries.project = ?1 AND forbids != '' AND new IS NULL UNION ALL
                    SELECT id, forbids FROM {_POINTS} WHERE points.project = ?1 AND forbids != '' AND new IS NULL"""
        shares = (
            (shared / len(own) ** 0.5, key)
            for key, terms in self._ask(query)
            if (shared := len(asked & (own := set(terms.split()))))
        )
        ranks = {key: rank for rank, (_, key) in enumerate(nlargest(limit, shares))}
        if not ranks:
            return [], []
        among, chosen = "id IN (SELECT value FROM json_each(?))", json.dumps(list(ranks))
        entries, points = self._entries(among, chosen), self._points(f"forbids != '' AND {among}", chosen)
        return sorted(entries, key=lambda entry: ranks[entry.id]), sorted(points, key=lambda point: ranks[point["id"]])

    def sessions(self, *, limit: int = -1, with_todos: bool = False) -> list[SessionFacts]:
        """The stored sessions, newest first. Dismissing one clears its notice from the brief, and no more."""
        query = """SELECT facts FROM sessions WHERE project = ? AND facts IS NOT NULL AND has_todos >= ?
                   ORDER BY ended DESC, id DESC LIMIT ?"""
        return [json.loads(facts) for (facts,) in self._ask(query, with_todos, limit)]

    def unread(self) -> list[Unread]:
        """The sessions that no model has read to their end, and that are not `discard`, most at risk first."""
        query = """SELECT facts, unread_tokens FROM sessions WHERE project = ? AND unread_tokens > 0
                   ORDER BY unread_risk DESC, ended DESC, id"""
        return [Unread(json.loads(facts), tokens) for facts, tokens in self._ask(query)]

    def unread_count(self, besides: Set[str] = frozenset()) -> int:
        """How many are `unread`, apart from those with these ids of their agents'."""
        query = "SELECT native_id FROM sessions WHERE project = ? AND unread_tokens > 0"
        return sum(native_id not in besides for (native_id,) in self._ask(query))

    def session_count(self) -> int:
        return int(self._ask("SELECT count(*) FROM sessions WHERE project = ? AND ended IS NOT NULL")[0][0])

    def point_count(self) -> int:
        """Of every point, those that were replaced too."""
        return int(self._ask("SELECT count(*) FROM points WHERE project = ? AND trusted = 1 AND NOT settled")[0][0])

    def excerpt_count(self) -> int:
        return int(self._ask("SELECT count(*) FROM points WHERE project = ? AND trusted = 0")[0][0])

    def dismissed(self) -> set[str]:
        """The ids of the entries, tasks, sessions and handoffs whose last amendment is a dismissal."""
        last = {events.text(line, "target"): events.text(line, "review") for line in self.lines(events.AMENDMENT)}
        return {target for target, review in last.items() if review == "dismissed"}

    def lines(self, *types: str) -> list[log.Entry]:
        """The project's lines of the log that are of these types, oldest first."""
        return self._read(lambda rows: log_table.lines(rows, self.project, *types))

    def _points(self, condition: str, *values: object, limit: int = -1, first: str = "") -> list[Point]:
        query = f"""SELECT body, iif(relation = 'repeats', NULL, new),
                    (SELECT against FROM disputes WHERE disputes.project = points.project AND rule = points.id),
                    (SELECT count(*) FROM links AS same
                     WHERE same.project = points.project AND same.new = points.id AND same.relation = 'repeats')
                    FROM {_POINTS} WHERE points.project = ? AND {condition} ORDER BY {first} {_NEWEST_FIRST} LIMIT ?"""
        return [
            json.loads(body) | {"superseded_by": new, "disputed_by": against, "repeats": repeats}
            for body, new, against, repeats in self._ask(query, *values, limit)
        ]

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        query = f"SELECT body, new FROM {_ENTRIES} WHERE entries.project = ? AND {condition} ORDER BY position"
        in_log = cache((home_path() / "log").joinpath)
        entries = []
        for body, new in self._ask(query, *values):
            *fields, file = (tuple(each) if type(each) is list else each for each in json.loads(body))
            entry = Entry._make([*fields, in_log(file)])
            entries.append(entry._replace(superseded_by=new) if new else entry)
        return entries

    def _ask(self, query: str, *values: object) -> list[Any]:
        """The query's first parameter is the project."""
        return self._read(lambda rows: rows.execute(query, (self.project, *values)).fetchall())

    def _read(self, ask: Callable[[sqlite3.Connection], list[Any]]) -> list[Any]:
        with suppress(database.DamagedError), database.reading(hurried=self._hurried) as rows:
            return ask(rows)
        self.behind = "" if sync(self.project, hurried=self._hurried) else BEHIND
        with database.reading(hurried=self._hurried) as rows:
            return ask(rows)


def unread_everywhere() -> int:
    """How many sessions of all projects are left for a model to read, as of the last sync."""
    with database.reading() as rows:
        return int(rows.execute("SELECT count(*) FROM sessions WHERE unread_tokens > 0").fetchone()[0])
