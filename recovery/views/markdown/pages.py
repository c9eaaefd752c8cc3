"""NOW.md, inbox.md and index.md. They hold no time of writing, so the same memory gives the same bytes."""

from collections import defaultdict
from collections.abc import Iterable

from recovery.continuity.pages.contents import NOW_LINES, Known, Memory
from recovery.core.labels import short
from recovery.core.text import clip, one_line, plural, prose
from recovery.memory.ledger import Task
from recovery.memory.points import SessionFacts
from recovery.views.markdown.templates import blocks, item_line, page, section
from recovery.views.words import cause_for_agent

SUBJECT_WIDTH = 160
SHOWN_FILES = 15

_IN_FLIGHT = {"watch": "Watches", "pending": "Awaiting ratification", "ruled_out": "Ruled out"}
_TYPES = {"constraint": "Constraints", "ruled_out": "Ruled out", "fact": "Facts", "note": "Notes"}
_WHOLE_PROJECT = "The project as a whole"


def render_pages(memory: Memory) -> dict[str, str]:
    return {"NOW.md": _now(memory), "inbox.md": _inbox(memory), "index.md": _index(memory)}


def _now(memory: Memory) -> str:
    threads = [*map(_task, memory.threads), _rest(len(memory.tasks) - len(memory.threads))]
    lists = (
        section(_IN_FLIGHT[name], [*map(_known, whole[:NOW_LINES]), _rest(len(whole) - NOW_LINES)])
        for name, whole in memory.in_flight.items()
    )
    body = blocks([section("Active threads", threads), *lists]) or "Nothing is in flight."
    opening = "The backlog is in [inbox.md](inbox.md), and the decisions are in [index.md](index.md)."
    return page("Now", opening, body, section("Last session", _last_session(memory)))


def _rest(count: int) -> str:
    return f"- {count} more in [inbox.md](inbox.md)" if count > 0 else ""


def _last_session(memory: Memory) -> list[str]:
    if not (session := memory.last_session):
        return []
    subject = _subject(session)
    request = clip(prose(session["last_request"]), SUBJECT_WIDTH)
    files = [f"`{file}`" for file in memory.last_files[:SHOWN_FILES]]
    more = len(memory.last_files) - len(files)
    details = [
        ("Last asked", request if request != subject else ""),
        ("Stopped", cause_for_agent(session["ending_detail"]) if session["ending"] != "finished" else ""),
        ("Still to do", "; ".join(todo for each, todos in memory.unticked if each is session for todo in todos)),
        ("Edited", ", ".join(files) + (f" and {more} more" if more else "")),
    ]
    source = ", ".join(filter(None, (session["agent"], session["branch"])))
    return [item_line(subject, session["id"], session["ended"], source, details=details)]


def _subject(session: SessionFacts) -> str:
    return clip(prose(session["title"] or session["goal"]), SUBJECT_WIDTH) or "Untitled"


def _inbox(memory: Memory) -> str:
    threads = {task.id for task in memory.threads}
    stale = [task for task in memory.tasks if task.stale and task.id not in threads]
    unticked = (
        item_line(f"{plural(len(todos), 'todo')} of: {_subject(each)}", each["id"], each["ended"], each["agent"])
        for each, todos in memory.unticked
    )
    active = {
        "Tasks": [_task(task) for task in memory.tasks if task not in stale],
        "Open questions": [_known(each) for each in memory.of("open_question") if not each.deferred],
    }
    later = {
        "Deferred": [_known(each) for each in memory.known if each.deferred],
        "Stale tasks": list(map(_task, stale)),
        "Unticked in finished sessions (`recover show ID` lists them)": list(unticked),
    }
    trimmed = {_IN_FLIGHT[name]: list(map(_known, whole[NOW_LINES:])) for name, whole in memory.in_flight.items()}
    body = blocks([_group("Active", active), _group("Later", later), _group("Trimmed from NOW.md", trimmed)])
    opening = "`recover task done ID` finishes a task, and `recover dismiss ID` clears any line." if body else ""
    return page("Inbox", opening, body or "Nothing is open.")


def _index(memory: Memory) -> str:
    opening = "`recover show ID` gives a line's source. `recover correct ID TEXT` and `recover dismiss ID` change it."
    types = (section(title, map(_known, memory.of(kind))) for kind, title in _TYPES.items())
    body = blocks([_group("Decisions, by part of the codebase", _by_part(memory.of("decision"))), *types])
    return page("Index", opening if body else "Nothing is settled yet.", body, section("Elsewhere", _elsewhere(memory)))


def _by_part(decisions: list[Known]) -> dict[str, list[str]]:
    parts = defaultdict(list)
    for each in sorted(decisions, key=lambda each: (each.file.rpartition("/")[0], each.file, each.file_is_guess)):
        folder, _, name = each.file.rpartition("/")
        label = "" if name in each.text else f"{'Near ' if each.file_is_guess else ''}`{name}`"
        title = f"`{folder}/`" if folder else "The top folder" if name else _WHOLE_PROJECT
        parts[title].append(_known(each, label))
    return parts


def _elsewhere(memory: Memory) -> list[str]:
    counts = [
        (len(memory.of("watch")), "watch item", "[NOW.md](NOW.md)"),
        (len(memory.in_flight["pending"]), "pending ratification", "[NOW.md](NOW.md)"),
        (len(memory.tasks), "open task", "[inbox.md](inbox.md)"),
        (len(memory.of("open_question")), "open question", "[inbox.md](inbox.md)"),
        (memory.completed, "completed task", "`recover task list --all`"),
        (memory.sessions, "session", '`recover search "QUESTION"`'),
        (memory.superseded, "superseded point", "`recover search` and `recover log` keep them"),
        (memory.unlisted, "reported change", "`recover search --kind decision --file . --limit 500`"),
        (memory.excerpts, "excerpt", "`recover search --file . --limit 500`"),
    ]
    return [f"- {plural(count, noun)}: {place}" for count, noun, place in counts if count]


def _group(title: str, lists: dict[str, list[str]]) -> str:
    return section(title, [blocks(section(name, lines, level=3) for name, lines in lists.items())])


def _known(known: Known, label: str = "") -> str:
    reasons = [("Why", known.why), *(("Rejected", option) for option in known.rejected), ("Cost", known.tradeoff)]
    history = [("Before", known.was), ("Disputed by", known.disputed)]
    details = [*_new_to(known.text, reasons), *history, ("Written down in", known.written_in)]
    return item_line(known.text, known.id, known.time, known.by, label=label, details=details)


def _new_to(statement: str, details: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    said = one_line(statement).casefold()
    return [(name, text) for name, text in details if one_line(text).casefold().rstrip(".") not in said]


def _task(task: Task) -> str:
    details = {
        "Blocked on": task.blocked_on,
        "Next": task.next_action,
        "Stopped at": task.notes,
        "Due": task.due,
        "Part of": ", ".join(filter(None, (task.feature, task.phase))),
        "Untouched since": task.touched[:10] if task.stale else "",
    }
    label = "" if task.status == "pending" else task.status.replace("_", " ").capitalize()
    source = task.session and f"left by session {short(task.session)}"
    return item_line(task.text, task.id, task.created, source, label=label, details=details.items())
