"""What a new session needs to know of a project. Hooks import this, so it imports next to nothing."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from recovery.continuity.boot.checkout import Checkout, ask_git
from recovery.continuity.boot.deaths import RECENT_DAYS, Death, unstored_deaths
from recovery.continuity.boot.drawing import Dispute, disputes, draw, teams_points
from recovery.core.errors import GitError, UsageError
from recovery.core.files import resolved
from recovery.core.ids import digest
from recovery.core.repository import toplevel
from recovery.memory import ledger, logbook
from recovery.memory.points import Point, SessionFacts
from recovery.memory.projects.identity import project_key
from recovery.memory.standing import Standing, standing
from recovery.store import handoffs
from recovery.transcripts.discovery.agents import calling_sessions
from recovery.workspace.stated.statement import Stated

HOT_SESSIONS = 50  # the latest, which the brief chooses from
MAX_THREADS = 5
MAX_DEATHS = 3
MAX_QUOTED = 3
ALL = -1
SIZES = (24, 60, 300, ALL)

Older = Mapping[str, int]  # by the id of the last entry of its kind that a brief holds, how many more there are

_UNKNOWN = "git failed, so this folder's project is not known, and its memory is not shown."
_URGENCY = {"in_progress": 0, "blocked": 1, "pending": 2}


class Changes(NamedTuple):
    since: str  # when the last stored session ended
    commits: int
    logged: int
    completed: int


class Part(NamedTuple):
    name: str  # rule, here, open, dead_end or decision
    ids: list[str]
    more: int  # how many others stand


class Brief(NamedTuple):
    """All that could be said, each list most valuable first. `views.boot` fits it to a budget."""

    project: str
    key: str
    time: str
    changes: Changes | None
    died: list[Death]
    checkout: Checkout | None
    threads: list[ledger.Task]
    tasks: list[ledger.Task]  # the whole ledger, less what was dismissed or left by a dead session long ago
    watches: list[logbook.Entry]
    pending: list[logbook.Entry]
    ruled_out: list[logbook.Entry]
    last_session: SessionFacts | None
    handoff_file: str
    facts: list[logbook.Entry]
    standing: list[logbook.Entry]  # logged decisions, constraints, open questions and notes
    recalled: list[Point]  # points from sessions, dead ends among them
    session_count: int
    item_count: int  # the sessions' items, those that were replaced too
    ratified: list[Point]  # every standing decision from a session that the user confirmed or corrected
    behind: str = ""  # why the rest may be out of date
    unread: int = 0  # how many stored sessions no model has read to their end
    excerpt_count: int = 0  # among `item_count`
    quoted: tuple[Point, ...] = ()  # excerpts of the latest session, if it died, in the order that they were said
    parts: tuple[Part, ...] = ()  # how `recalled` divides
    disputes: tuple[Dispute, ...] = ()
    shared: tuple[Stated, ...] = ()  # by teammates, through the repository
    point_count: int = 0  # the sessions' points that stand, with the choices that were settled without debate


def boot(folder: str | PathLike[str] = ".", *, fresh: bool = True, calling: Collection[str] = ()) -> Brief:
    """Gather the brief of the project around `folder`.

    With `fresh=False` it never waits for a cache to be rebuilt. `calling` holds the agent's own id for the session
    that asks, if the environment does not tell it.
    """
    return next(briefs(folder, [ALL], fresh=fresh, calling=calling))[0]


def briefs(
    folder: str | PathLike[str], sizes: Iterable[int] = SIZES, *, fresh: bool = True, calling: Collection[str] = ()
) -> Iterator[tuple[Brief, Older]]:
    """As `boot`, with ever more of the log: so many of the latest entries of each kind. Take them until one fills the room."""
    folder = resolved(Path(folder))
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder. Name the folder of a project.")
    git_answer = ask_git(folder)  # git works while the store is read
    now, key, callers = datetime.now(UTC), _key(folder), {*calling, *calling_sessions()}
    memory = standing(key, fresh=fresh)
    shared = teams_points(memory, toplevel(folder) or folder)  # first: a change there may retire a point
    cleared = memory.dismissed()
    tasks = ledger.tasks_of(memory, lapsed=False)
    earlier = [session for session in memory.sessions(limit=HOT_SESSIONS) if session["native_id"] not in callers]
    last = next((session for session in earlier if session["goal"] or session["files_touched"]), None)
    saved = handoffs.recent(key)
    handoff = saved.get(last["id"] if last else "")
    if (last["id"] if last else handoff and handoffs.id_of(handoff)) in cleared:
        last, handoff = None, None
    died = {death.id: death for death in _stored_deaths(earlier, now) if not _closed(death, saved)}
    died |= {death.id: death for death in unstored_deaths(folder, callers)}
    deaths = sorted((death for death in died.values() if death.id not in cleared), key=lambda death: death.time)
    checkout, excerpt_count = git_answer(), memory.excerpt_count()
    drawn = draw(memory, checkout, earlier)

    brief = Brief(
        project=(toplevel(folder) or folder).name,
        key=key,
        time=now.isoformat(timespec="seconds"),
        changes=_changes(earlier[0]["ended"], checkout, memory, tasks) if earlier else None,
        died=deaths[::-1][:MAX_DEATHS],
        checkout=checkout,
        threads=_threads(tasks),
        tasks=tasks,
        watches=[],
        pending=[],
        ruled_out=[],
        last_session=last,
        handoff_file=str(handoff or ""),
        facts=[],
        standing=[],
        recalled=[point for points in drawn.parts.values() for point in points],
        parts=tuple(
            Part(name, [it["id"] for it in points], drawn.more.get(name, 0)) for name, points in drawn.parts.items()
        ),
        shared=tuple(shared),
        disputes=tuple(disputes(memory)),
        session_count=memory.session_count(),
        item_count=memory.every_point_count() + excerpt_count,
        point_count=memory.point_count(),
        excerpt_count=excerpt_count,
        quoted=_quoted(memory, deaths[-1]) if deaths and earlier and deaths[-1].id == earlier[0]["id"] else (),
        ratified=drawn.ratified,
        behind=memory.caveat() if key != _unknown_key(folder) else _UNKNOWN,
        unread=memory.unread_count(callers),
    )
    for size in sizes:
        entries, older = (memory.entries(), {}) if size == ALL else memory.latest_entries(size)
        yield _with_entries(brief, entries), older


def _with_entries(brief: Brief, entries: list[logbook.Entry]) -> Brief:
    def logged(*kinds: str) -> list[logbook.Entry]:
        return [entry for kind in kinds for entry in entries if entry.kind == kind and not entry.pending]

    return brief._replace(
        watches=logged("watch"),
        pending=[entry for entry in entries if entry.pending],
        ruled_out=logged("ruled_out"),
        facts=logged("fact"),
        standing=logged("constraint", "decision", "open_question", "note"),
    )


def _key(folder: Path) -> str:
    try:
        return project_key(folder)
    except GitError:  # the checkout's `problem` says so, and this key holds nothing
        return _unknown_key(folder)


def _unknown_key(folder: Path) -> str:
    return digest("unknown project", folder)


def _threads(tasks: list[ledger.Task]) -> list[ledger.Task]:
    unfinished = ledger.in_order([task for task in tasks if task.status in _URGENCY])
    return sorted(unfinished, key=lambda task: _URGENCY[task.status])[:MAX_THREADS]


def _stored_deaths(sessions: list[SessionFacts], now: datetime) -> list[Death]:
    """Those that indexing kept, and whose points are still written nowhere else."""
    oldest = (now - timedelta(days=RECENT_DAYS)).timestamp()
    return [
        Death(
            *(it["id"], it["agent"], it["ended"], it["ending_detail"], it["at_risk"]),
            stored=True,
            excerpts=it["excerpts_at_risk"],
            request=it["last_request"],
            step=it["step"],
        )
        for it in sessions
        if it["ending"] == "interrupted" and it["verdict"] == "recover" and _seconds(it["ended"]) > oldest
    ]


def _quoted(memory: Standing, death: Death) -> tuple[Point, ...]:
    unwritten = [each for each in memory.excerpts(death.id) if each["workspace"]["status"] != "recorded"]
    return tuple(sorted(unwritten[:MAX_QUOTED], key=lambda each: (each["time"], each["evidence"][0]["line"])))


def _closed(death: Death, saved: dict[str, Path]) -> bool:
    return death.id in saved and saved[death.id].stat().st_mtime >= _seconds(death.time)


def _changes(since: str, checkout: Checkout | None, memory: Standing, tasks: list[ledger.Task]) -> Changes | None:
    if not (start := _seconds(since)):
        return None
    changes = Changes(
        since,
        commits=sum(made > start for made in checkout.commit_times) if checkout else 0,
        logged=memory.count_logged_after(datetime.fromtimestamp(start, UTC).isoformat(timespec="microseconds")),
        completed=sum(task.status == "completed" and _seconds(task.touched) > start for task in tasks),
    )
    return changes if changes.commits or changes.logged or changes.completed else None


def _seconds(time: str) -> float:
    try:
        return datetime.fromisoformat(time).timestamp()
    except (ValueError, OverflowError, OSError):  # some transcripts have no times
        return 0
