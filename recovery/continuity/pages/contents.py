"""What NOW.md, inbox.md and index.md hold: all that stands in a project's memory, sorted onto them."""

import re
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from recovery.continuity.boot.brief import Brief
from recovery.continuity.changes import Changes, changes
from recovery.core.labels import author
from recovery.core.repository import toplevel
from recovery.memory import ledger, logbook
from recovery.memory.points import Point, SessionFacts, narrates
from recovery.memory.standing import standing
from recovery.workspace.folder import Workspace

NOW_LINES = 10  # in each list; the rest go to the inbox

_TEST_FILE = re.compile(r"(?:^|[/._])(?:tests?|specs?)[/._]")


class Known(NamedTuple):
    """A logged entry or a session's point."""

    id: str
    kind: str
    text: str
    why: str
    time: str
    by: str
    pending: bool = False
    deferred: bool = False
    rejected: tuple[str, ...] = ()
    tradeoff: str = ""
    written_in: str = ""  # where the workspace says it too
    file: str = ""  # the file of the workspace that it is most about
    file_is_guess: bool = False  # the item does not name it: it was edited around the item
    was: str = ""  # what it replaced, with the date
    disputed: str = ""  # what was said against it


class Memory(NamedTuple):
    known: list[Known]  # newest first
    threads: list[ledger.Task]
    tasks: list[ledger.Task]  # every open one, in the order of work
    unticked: list[tuple[SessionFacts, list[str]]]  # the todos of earlier sessions that never became tasks
    last_session: SessionFacts | None
    last_files: list[str]
    unlisted: int  # accounts of changes that the commits already give
    excerpts: int
    superseded: int
    completed: int
    sessions: int

    def of(self, kind: str) -> list[Known]:
        return [each for each in self.known if each.kind == kind and not each.pending]

    @property
    def in_flight(self) -> dict[str, list[Known]]:
        """The lists of NOW.md, whole."""
        pending = [each for each in self.known if each.pending]
        return {"watch": self.of("watch"), "pending": pending, "ruled_out": self.of("ruled_out")}


def gather(brief: Brief, folder: Path) -> Memory:
    workspace, memory = Workspace(toplevel(folder) or folder), standing(brief.key)
    entries, changed, dismissed = memory.entries(), changes(memory), memory.dismissed()
    items = list(filter(changed.tell_of, memory.points(settled=True)))
    retired = [it for it in memory.every_point() if it["superseded_by"]]
    known = [_logged(entry, workspace) for entry in entries]
    known += [_recalled(item, workspace) for item in items if _is_listed(item) or item["id"] in changed.replaces]
    known = [_with_history(each, changed, brief) for each in known]
    tasks = ledger.tasks_of(memory)
    # Not the brief's last session, which is the one before the session that is closing.
    sessions = [each for each in memory.sessions() if each["id"] not in dismissed]
    last = next((each for each in sessions if each["goal"] or each["files_touched"]), None)
    return Memory(
        known=_once(known),
        threads=brief.threads,
        tasks=ledger.in_order([task for task in tasks if task.status != "completed"]),
        unticked=_unticked(sessions, tasks),
        last_session=last,
        last_files=_inside(last["files_touched"], workspace) if last else [],
        unlisted=sum(not _is_listed(item) for item in items),
        excerpts=memory.excerpt_count(),
        superseded=len(retired) + len(memory.every_entry()) - len(entries),
        completed=sum(task.status == "completed" for task in tasks),
        sessions=len(sessions),
    )


def _is_listed(item: Point) -> bool:
    return bool(item["review"] or not narrates(item))


def _with_history(known: Known, changed: Changes, brief: Brief) -> Known:
    for old in changed.replaces.get(known.id, ())[-1:]:
        known = known._replace(was=f"{old.statement} ({old.time[:10]})" if old.time else old.statement)
    against = (each for each in brief.disputes if each.rule_id == known.id)
    return known._replace(disputed="; ".join(f"{each.against} ({each.by}, {each.date})" for each in against))


def _logged(entry: logbook.Entry, workspace: Workspace) -> Known:
    file = _first_file(list(entry.files), workspace)
    by = author(entry.by, entry.review)
    return Known(entry.id, entry.kind, entry.text, entry.why, entry.time, by, entry.pending, file=file)


def _recalled(item: Point, workspace: Workspace) -> Known:
    named = _first_file(item["files"], workspace)
    file = _first_file([*item["files"], *sorted(item["near"], key=lambda path: -item["near"][path])], workspace)
    check = item["workspace"]
    return Known(
        id=item["id"],
        kind=item["kind"],
        text=item["statement"],
        why="" if item["why_is_guess"] else item["why"],
        time=item["time"] or item["date"],
        by=author(item["by"], item["review"]),
        deferred=item["deferred"],
        rejected=tuple(
            f"{each['option']} ({each['why']})" if each["why"] else each["option"] for each in item["rejected"]
        ),
        tradeoff=item["tradeoff"],
        written_in=re.sub(r":\d+$", "", check["where"] or "") if check["status"] == "recorded" else "",
        file=file,
        file_is_guess=file != named,
    )


def _first_file(paths: list[str], workspace: Workspace) -> str:
    """The first that is one file of the workspace today. A test is seldom what a decision is about."""
    files = [found[0] for path in paths if len(found := workspace.resolve([path])) == 1]
    return min(files, key=lambda file: bool(_TEST_FILE.search(file)), default="")


def _inside(paths: list[str], workspace: Workspace) -> list[str]:
    """A page may be committed, so it names no file by where it lies on one machine."""
    absolute = {path for path in paths if PurePosixPath(path).is_absolute() or PureWindowsPath(path).is_absolute()}
    return sorted({*workspace.resolve(absolute), *set(paths) - absolute})


def _once(known: list[Known]) -> list[Known]:
    """What was said twice keeps its first wording, id and date, so that its line does not change."""
    first: dict[tuple[str, bool, str], Known] = {}
    for each in sorted(known, key=lambda each: (each.time, each.id)):
        first.setdefault((each.kind, each.pending, " ".join(each.text.casefold().split())), each)
    return list(first.values())[::-1]


def _unticked(sessions: list[SessionFacts], tasks: list[ledger.Task]) -> list[tuple[SessionFacts, list[str]]]:
    seen, found = {task.text for task in tasks}, []
    for session in sessions:
        # The ledger has those of a session that died.
        todos = [todo["text"] for todo in session["todos"] if todo["text"] not in seen]
        if todos and session["ending"] != "interrupted":
            found.append((session, todos))
        seen.update(todos, session["done"])
    return found
