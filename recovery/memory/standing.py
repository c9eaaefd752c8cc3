"""What stands for a project, from its points, reviews and links. Search, show, boot, hooks, check and pages all ask here."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from heapq import nlargest
from typing import TYPE_CHECKING, Any, cast

from recovery.core.encoding import encodable
from recovery.core.errors import GitError
from recovery.core.sandbox import is_store_read_only
from recovery.memory import damage, database, entry_table, log_table, outlines, stated_table, task_table
from recovery.memory.entries import Entry
from recovery.memory.link_log import Link
from recovery.memory.places import weigh
from recovery.memory.points import ROLES, Point, SessionFacts, Unread
from recovery.memory.positions import Position
from recovery.memory.sync import sync, take_in_writes
from recovery.memory.task_table import Task
from recovery.store import log
from recovery.workspace.stated.statement import Stated

if TYPE_CHECKING:
    from recovery.memory.rule_outlines import RuleOutline

BEHIND = "recover has not caught up with its store, so this may be incomplete or out of date. `recover index` does it."

_POINTS = "points LEFT JOIN links ON links.project = points.project AND old = id"
_AMONG = "IN (SELECT value FROM json_each(?))"
_NEWEST_FIRST = "ended DESC, session DESC, number"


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

    def damage(self) -> list[str]:
        """A warning, if a record or a line of the log that may be this project's cannot be read."""
        return self._read(lambda rows: damage.warnings(rows, self.project))

    def caveat(self) -> str:
        """Why the answers may be incomplete: `damage`, and being `behind`."""
        return " ".join([*self.damage(), self.behind]).strip()

    def entries(self) -> list[Entry]:
        """The logged entries, newest first. Those that are `pending` are not yet in force."""
        return self._entries("shelf IS NOT NULL AND new IS NULL", latest=-1)

    def latest_entries(self, most: int) -> tuple[list[Entry], dict[str, int]]:
        """Of the `entries`, the `most` latest of each shelf; and for the last of a shelf, by id, how many are older."""
        query = """SELECT shelf, sum(count) FROM
                   (SELECT value AS shelf, (SELECT count(*) FROM entries WHERE project = ?1 AND shelf = value) AS count
                    FROM json_each(?2) UNION ALL
                    SELECT shelf, -1 FROM links CROSS JOIN entries ON entries.project = ?1 AND id = old WHERE links.project = ?1)
                   WHERE shelf IS NOT NULL GROUP BY 1 HAVING sum(count)"""
        latest, older = list[Entry](), {}
        for shelf, count in self._ask(query, json.dumps(entry_table.SHELVES)):
            latest += (own := self._entries("shelf = ? AND new IS NULL", shelf, latest=most))
            if own and count > len(own):
                older[own[-1].id] = count - len(own)
        return latest, older

    def count_logged_after(self, time: str) -> int:
        """Of the `entries`."""
        query = """SELECT count(*) FROM entries LEFT JOIN links ON links.project = entries.project AND old = id
                   WHERE entries.project = ? AND time > ? AND +shelf IS NOT NULL AND new IS NULL"""
        return int(self._ask(query, time)[0][0])

    def entries_at(self, places: Iterable[str]) -> list[Entry]:
        """Of the `entries`, those that name one of these files or folders."""
        naming = f"""number IN (SELECT number FROM entries, json_each(files) AS named
                     WHERE project = ?1 AND files IS NOT NULL AND rtrim(named.value, '/') {_AMONG})"""
        return self._entries(f"{naming} AND +shelf IS NOT NULL AND new IS NULL", json.dumps(list(places)), latest=-1)

    def entries_named(self, ids: Iterable[str]) -> list[Entry]:
        """Of `every_entry`, those with these ids."""
        return self._entries(f"id {_AMONG} AND +shelf IS NOT NULL", json.dumps(list(ids)))

    def every_entry_from(self, prefix: str) -> list[Entry]:
        """Of `every_entry`, the dismissed too, those whose ids start so."""
        starting = "number IN (SELECT number FROM entries WHERE project = ?1 AND instr(id, ?) = 1)"
        return self._entries(starting, encodable(prefix))

    def pending_ids(self) -> list[str]:
        """Of the `entries`, those that await `confirm`."""
        return [entry.id for entry in self._entries("shelf = ? AND new IS NULL", entry_table.PENDING, latest=-1)]

    def entry_ids(self, prefix: str) -> list[str]:
        """Of `every_entry`, the ids that start so."""
        query = "SELECT id FROM entries WHERE project = ? AND instr(id, ?) = 1 AND +shelf IS NOT NULL"
        return [key for (key,) in self._ask(query, encodable(prefix))]

    def every_entry_in(self, file: str) -> list[Entry]:
        """Of `every_entry`, those in the log's file of this name."""
        return self._entries("file = ? AND +shelf IS NOT NULL", file)

    def every_task(self, *, lapsed: bool = True) -> list[Task]:
        """The ledger, oldest first, with what was dismissed, and if asked what has `lapsed`."""
        return self._read(lambda rows: task_table.read(rows, self.project, lapsed=lapsed))

    def every_entry(self, *, dismissed: bool = False) -> list[Entry]:
        """The logged entries, oldest first, with those that were replaced, and if asked those that were `dismissed`."""
        return self._entries("1" if dismissed else "shelf IS NOT NULL")

    def points(self, *, limit: int = -1, settled: bool = False) -> list[Point]:
        """The sessions' points, the latest session's first; and if asked, the choices `settled` without debate.

        Of several that repeat each other, one is given, with the count of the others.
        """
        return self._points("trusted = 1 AND new IS NULL AND settled <= ?", settled, limit=limit)

    def points_in_role(self, role: str, limit: int) -> list[Point]:
        """Of the `points` in one role, those that the user reviewed, and then the latest."""
        return self._points("role != '' AND role = ? AND new IS NULL", role, limit=limit, first="reviewed DESC,")

    def count_by_role(self) -> dict[str, int]:
        query = """SELECT role, sum(count) FROM
                   (SELECT value AS role, (SELECT count(*) FROM points WHERE project = ?1 AND role != '' AND role = value) AS count
                    FROM json_each(?2) UNION ALL
                    SELECT role, -1 FROM links CROSS JOIN statements ON statements.project = ?1 AND statements.id = old
                    CROSS JOIN points ON points.number = point WHERE links.project = ?1 AND role != '')
                   GROUP BY 1 HAVING sum(count)"""
        return dict(self._ask(query, json.dumps(ROLES)))

    def points_named(self, ids: Iterable[str]) -> list[Point]:
        """Of `every_point`, settled choices too, those with these ids."""
        named = f"number IN (SELECT point FROM statements WHERE project = ?1 AND id {_AMONG})"
        return self._points(named, json.dumps(list(ids)), by_number=True)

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

    def positions_named(self, ids: Set[str], *, repository: bool = True) -> dict[str, Position]:
        """Of `every_position`, those with these ids. The repository is as last seen."""
        from recovery.memory.links import positions_of

        own = self._read(lambda rows: list(positions_of(rows, self.project, ids).values()))
        known = self.every_stated(look=False) if repository else []
        stated = (Position.of_stated(each) for each in known if each.id in ids)
        return {each.id: each for each in (*own, *stated)}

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
        query = """SELECT body FROM every_link WHERE project = ?1
                   AND json_extract(body, '$[2]') IN (SELECT against FROM disputes WHERE project = ?1) ORDER BY rowid"""
        theirs = (Link(*json.loads(body)) for (body,) in self._ask(query))
        links = [link for link in theirs if link.relation == "replaces" and link.review != "dismissed"]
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

    def outlines(self, words: Sequence[str] = ()) -> list[outlines.Outline]:
        """Of `every_position`, just enough to filter and order each. Given `words`, only those that hold them all."""
        stated = [Position.of_stated(each) for each in self.every_stated() if not each.withdrawn]
        return self._read(lambda rows: outlines.holding(rows, self.project, stated, words))

    def rule_outlines(self) -> list["RuleOutline"]:
        """Of the `entries` that are not pending and then the `points`, settled choices too, the words of each rule."""
        from recovery.memory import rule_outlines

        return self._read(lambda rows: rule_outlines.read(rows, self.project))

    def unreviewed_decisions(self) -> list[tuple[str, str]]:
        """The session and id of each of the `points` that an agent decided and the user has not vouched for, latest first."""
        query = f"""SELECT session, id FROM {_POINTS} WHERE points.project = ? AND role != '' AND role = 'decision'
                    AND new IS NULL AND json_extract(body, '$.by') = 'agent' ORDER BY {_NEWEST_FIRST}"""
        return self._ask(query)

    def excerpts_at_risk(self, least: float) -> list[tuple[str, str]]:
        """The session and id of each of the `excerpts` that scores at `least` so much and is not written down, best first."""
        query = f"""SELECT session, id FROM {_POINTS} WHERE points.project = ? AND trusted = 0 AND new IS NULL
                    AND json_extract(body, '$.score') >= ? AND json_extract(body, '$.workspace.status') != 'recorded'
                    ORDER BY json_extract(body, '$.score') DESC, {_NEWEST_FIRST}"""
        return self._ask(query, least)

    def every_item_named(self, named: Iterable[tuple[str, str]]) -> list[Point]:
        """Of `every_item_of` their sessions, those that are given as session and id."""
        ids = {key: session for session, key in named}
        own = f"number IN (SELECT number FROM points WHERE session {_AMONG} AND id {_AMONG})"
        return self._points(own, json.dumps(list(ids.values())), json.dumps(list(ids)), by_number=True)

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

    def sessions(self, *, limit: int = -1) -> list[SessionFacts]:
        """The stored sessions, newest first. Dismissing one clears its notice from the brief, and no more."""
        query = (
            "SELECT facts FROM sessions WHERE project = ? AND facts IS NOT NULL ORDER BY ended DESC, id DESC LIMIT ?"
        )
        return [json.loads(facts) for (facts,) in self._ask(query, limit)]

    def unread(self) -> list[Unread]:
        """The sessions that no model has read to their end, and that are not `discard`, most at risk first."""
        query = """SELECT facts, unread_tokens FROM sessions WHERE project = ? AND unread_tokens > 0
                   ORDER BY unread_risk DESC, ended DESC, id"""
        return [Unread(json.loads(facts), tokens) for facts, tokens in self._ask(query)]

    def unread_count(self, besides: Set[str] = frozenset()) -> int:
        """How many are `unread`, apart from those with these ids of their agents'."""
        query = f"SELECT count(*) FROM sessions WHERE project = ? AND unread_tokens > 0 AND native_id NOT {_AMONG}"
        return int(self._ask(query, json.dumps(list(besides)))[0][0])

    def session_count(self) -> int:
        return int(self._ask("SELECT count(*) FROM sessions WHERE project = ? AND ended IS NOT NULL")[0][0])

    def point_count(self) -> int:
        """Of the `points`, settled choices too."""
        return sum(count for (count,) in self._ask("SELECT count FROM standing_points WHERE project = ?"))

    def every_point_count(self) -> int:
        """Of `every_point`, without the settled choices."""
        query = "SELECT count(*) FROM points INDEXED BY points_argued WHERE project = ? AND trusted = 1 AND NOT settled"
        return int(self._ask(query)[0][0])

    def excerpt_count(self) -> int:
        return int(self._ask("SELECT count(*) FROM points WHERE project = ? AND trusted = 0")[0][0])

    def dismissed(self) -> set[str]:
        """The ids of the entries, tasks, sessions and handoffs whose last amendment is a dismissal."""
        return {key for (key,) in self._ask("SELECT id FROM dismissed WHERE project = ?")}

    def lines(self, *types: str) -> list[log.Entry]:
        """The project's lines of the log that are of these types, oldest first."""
        return self._read(lambda rows: log_table.lines(rows, self.project, *types))

    def _points(
        self, condition: str, *values: object, limit: int = -1, first: str = "", by_number: bool = False
    ) -> list[Point]:
        query = f"""SELECT body, iif(relation = 'repeats', NULL, new),
                    (SELECT against FROM disputes WHERE disputes.project = points.project AND rule = points.id),
                    (SELECT count(*) FROM links AS same
                     WHERE same.project = points.project AND same.new = points.id AND same.relation = 'repeats')
                    FROM {_POINTS} WHERE {"+" * by_number}points.project = ?1 AND {condition}
                    ORDER BY {first} {_NEWEST_FIRST} LIMIT ?"""
        return [
            json.loads(body) | {"superseded_by": new, "disputed_by": against, "repeats": repeats}
            for body, new, against, repeats in self._ask(query, *values, limit)
        ]

    def _entries(self, condition: str, *values: object, latest: int | None = None) -> list[Entry]:
        return self._read(lambda rows: entry_table.read(rows, self.project, condition, *values, latest=latest))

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
