"""A project's sessions, and what stands of their points and excerpts."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Set

from recovery.memory.places import weigh
from recovery.memory.points import ROLES, Point, SessionFacts, Unread
from recovery.memory.standing.reader import AMONG, Reader

_POINTS = "points LEFT JOIN links ON links.project = points.project AND old = id"
_NEWEST_FIRST = "ended DESC, session DESC, number"


class Sessions(Reader):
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
        named = f"number IN (SELECT point FROM statements WHERE project = ?1 AND id {AMONG})"
        return self._points(named, json.dumps(list(ids)), by_number=True)

    def every_point(self, *, settled: bool = False) -> list[Point]:
        """The sessions' points, with those that were replaced, and each of those that repeat each other."""
        return self._points("trusted = 1 AND settled <= ?", settled)

    def excerpts(self, session: str | None = None) -> list[Point]:
        """The excerpts of one session or of all, the latest session's first. They may be quoted, and never stated."""
        return self._points("trusted = 0 AND new IS NULL AND session = coalesce(?, session)", session)

    def every_item_of(self, session: str) -> list[Point]:
        """A session's points, settled choices and excerpts, with those that were replaced or are repeated."""
        return self._points("session = ?", session)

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
        own = f"number IN (SELECT number FROM points WHERE session {AMONG} AND id {AMONG})"
        return self._points(own, json.dumps(list(ids.values())), json.dumps(list(ids)), by_number=True)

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
        query = f"SELECT count(*) FROM sessions WHERE project = ? AND unread_tokens > 0 AND native_id NOT {AMONG}"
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
