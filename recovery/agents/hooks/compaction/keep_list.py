"""What a compaction must not blur, word for word: from the log, from git, and from the live transcript's end."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from recovery.continuity.boot.brief import Brief
from recovery.core.labels import short
from recovery.core.text import listing, one_line
from recovery.views.markdown.brief import unsaved_work
from recovery.views.markdown.fitting import RankedLine, Worth

_FILES_WIDTH = 1500


def keep_list(brief: Brief, put_aside: Mapping[str, list[str]]) -> list[RankedLine]:
    """Ratified decisions come last, since only they can be had again from `recover log` if they do not all fit."""
    said = defaultdict(list, put_aside)
    sections: dict[str, Iterable[str | tuple[str, str]]] = {
        "the user's last request": said["request"],
        "active threads and next actions": [*_threads(brief), *said["todos"]],
        "output conventions": said["conventions"],
        "files changed": _files(brief, said["edited"]),
        "unpushed commits": _commits(brief),
        "figures quoted": said["figures"],
        "ratified decisions, and logged constraints and facts": _ratified(brief),
    }
    return [
        RankedLine(f"Kept: {title}", Worth.KEPT, one_line(text), one_line(shorter))
        for title, found in sections.items()
        for text, shorter in ((each, "") if isinstance(each, str) else each for each in found)
    ]


def _threads(brief: Brief) -> Iterator[str]:
    under_way = [task for task in brief.tasks if task.status in ("in_progress", "blocked")]
    for task in dict.fromkeys([*brief.threads, *under_way]):
        details = {"Blocked on": task.blocked_on, "Next": task.next_action, "Stopped at": task.notes, "Due": task.due}
        rest = "".join(f" | {label}: {value}" for label, value in details.items() if value)
        yield f"- [{short(task.id)}] ({task.status.replace('_', ' ')}) {task.text}{rest}"


def _files(brief: Brief, edited: list[str]) -> Iterator[tuple[str, str]]:
    lists = {
        "Uncommitted": brief.checkout.uncommitted if brief.checkout else [],
        "Edited in this session": edited,
    }
    for label, names in lists.items():
        if names:
            yield f"- {label}: {', '.join(names)}", f"- {label}: {listing(names, _FILES_WIDTH)}"


def _commits(brief: Brief) -> Iterator[str]:
    if checkout := brief.checkout:
        subjects = {commit.hash: commit.subject for commit in checkout.commits}
        if checkout.branch:
            pushed = checkout.has_remote and not checkout.unpushed and not checkout.problem
            yield f"Branch {checkout.branch}." + (" None." if pushed else "")
        yield from (f"- {name} {subjects[name]}" for name in checkout.unpushed if name in subjects)
        if earlier := [name for name in checkout.unpushed if name not in subjects]:
            yield f"- Earlier: {', '.join(earlier)}"
        yield from unsaved_work(checkout._replace(uncommitted=[], unpushed=[]))


def _ratified(brief: Brief) -> Iterator[str]:
    for entry in (*brief.standing, *brief.facts):
        if entry.kind in ("decision", "constraint", "fact"):
            yield _point(entry.id, entry.kind, entry.text, entry.why, entry.time[:10])
    for item in brief.ratified:
        why = "" if item["why_is_guess"] else item["why"]
        yield _point(item["id"], item["kind"], item["statement"], why, item["date"])


def _point(key: str, kind: str, text: str, why: str, date: str) -> str:
    return f"- [{short(key)}] {kind.capitalize()}: {text}{why and f' | Why: {why}'}{date and f' ({date})'}"
