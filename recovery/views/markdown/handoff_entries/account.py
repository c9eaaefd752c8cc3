"""The entries that tell where the work stands: the request, the stop, what is next, what was done and decided."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING

from recovery.core import labels
from recovery.core.text import listing, one_line, plural, prose
from recovery.memory.state.talk import changes_course
from recovery.views import words
from recovery.views.markdown.handoff_entries.ranks import (
    CONSTRAINTS,
    DEAD_ENDS,
    DECISIONS,
    DETAIL,
    DONE,
    FIRST,
    GAPS,
    GOAL,
    NEEDED,
    NEXT,
    OPEN,
    OVERTAKEN,
    PLAN,
    REQUEST,
    RULES,
    SPARE,
    STOP,
    USEFUL,
)
from recovery.views.markdown.handoff_entries.wording import Lengths, Wanted, bullet, or_picked, plain, sized, told
from recovery.views.markdown.packing import Offer

if TYPE_CHECKING:
    from recovery.store.report import Report, State

_KINDS = {"decision": DECISIONS, "ruled_out": DEAD_ENDS, "constraint": CONSTRAINTS, "open_question": OPEN}
_NOW = {
    "uncommitted": ", uncommitted now",
    "clean": ", nothing uncommitted now",
    "missing": ", not in the checkout now",
}


def finished_cleanly(report: Report) -> bool:
    state = report.state
    committed = max((commit.line for commit in state.commits), default=0)
    unsaved = any(each.now == "uncommitted" or (each.now != "clean" and each.line > committed) for each in state.files)
    loose = (state.todos, state.next_steps, state.questions, state.blockers, state.unverified_claims, state.unreported)
    return report.session.ending == "finished" and not unsaved and not any(loose)


def gaps(report: Report) -> Iterator[Offer]:
    damage = [f"line {entry.line} ({entry.problem})" for entry in report.session.damage]
    torn = f"The transcript is damaged at {listing(damage, 200)}." if damage else ""
    yield from plain(FIRST - 1, GAPS, 0, report.problems[:2])
    yield from plain(NEEDED, GAPS, 1, [*report.problems[2:], torn], 1)


def request(state: State, wanted: Wanted) -> Iterator[Offer]:
    if not state.request:
        yield from plain(FIRST, REQUEST, 0, [state.last_request or state.goal])
    spelled_out = any(entry.source == "model" for entry in state.request)
    spoke = [each for each in state.request if each.source in ("user", "plan")]
    answers = {each.line for each in state.request if each.source == "agent"}  # an answer has its question's line
    turned = max((each.line for each in spoke[1:] if each.line not in answers and changes_course(each.text)), default=0)
    for number, (entry, reply) in reversed(list(enumerate(zip_longest(state.request, state.request[1:])))):
        lengths: Lengths = ((FIRST, 200), (FIRST + 5, 700), (USEFUL, 1500), (DETAIL + 2, 3000))
        if spelled_out and entry.source != "model":
            lengths = ((NEEDED + 5, 400), (DETAIL, 1200)) if entry.source == "user" else ((DETAIL + 5, 900),)
        elif entry.source == "agent":
            lengths = ((FIRST + 6, 400), (USEFUL, 1200), (DETAIL + 3, 3000))
        section = OVERTAKEN if entry.line < turned and entry.source != "model" else REQUEST
        yield from sized(entry, section, (0, number), lengths, or_picked(wanted, reply))
    if state.last_request.endswith("never have seen it)"):
        yield from plain(NEEDED, REQUEST, 1, ["That was queued; the agent may never have seen it."])


def stop(report: Report, wanted: Wanted) -> Iterator[Offer]:
    state = report.state
    yield from plain(FIRST + 2, STOP, 0, [words.ending(report.session, for_agent=True)])
    later = 4 if any(entry.source == "model" for entry in state.progress) else 0
    for age, entry in enumerate(reversed(state.progress)):
        aside = 12 if len(entry.text) < 120 and entry.text.endswith(":") else 0  # it only announces a call
        lengths: Lengths = ((USEFUL + age / 2 + aside, 350), (DETAIL + age / 2, 1000), (SPARE + age, 3000))
        if entry.source == "model":
            lengths = ((FIRST + 1, 0),)
        elif age == 0:
            lengths = ((FIRST + 3, 250), (NEEDED, 800), (USEFUL + 2, 1600), (DETAIL + 2, 3000))
        elif age <= 2:
            lengths = ((NEEDED + age, 400), (USEFUL + 3 + age, 1100), (DETAIL + 4 + age, 3000))
        if entry.source != "model":
            lengths = tuple((rank + later, size) for rank, size in lengths)
        yield from sized(entry, STOP, (1, -age), lengths, wanted)
    if not state.progress and state.last_reply and state.request_answered:
        yield from plain(NEEDED, STOP, 1, [f"The agent's last words: {prose(state.last_reply)}"])
    yield from plain(FIRST + 4, STOP, 2, [state.in_flight and f"Last step: {state.in_flight}"])
    edited = max((each.line for each in state.files), default=0)
    for age, run in enumerate(reversed(state.checks)):
        if run.result == "failed" and not run.failing and any(f"(line {run.line})" in text for text in state.blockers):
            continue  # the blocker says the same, and quotes the error
        rank = NEEDED + age if run.result == "failed" else DETAIL + 3 * age if age else NEEDED + 6
        since = "; files were edited since" if edited > run.line else ""
        yield Offer(rank, STOP, (3, -age), bullet(words.check_run(run) + since))
    named = [f"(line {run.line})" for run in state.checks if run.failing]
    yield from plain(NEEDED + 2, STOP, 4, [text for text in state.blockers if not any(at in text for at in named)], 3)
    yield from plain(NEEDED + 2, STOP, 5, [f"The agent said {words.claim(each)}" for each in state.unverified_claims])
    silent = [f"No result seen from {each.text} (line {each.line})" for each in reversed(state.unreported)]
    yield from plain(NEEDED + 6, STOP, 6, silent, 5)


def next_steps(report: Report) -> Iterator[Offer]:
    state = report.state
    yield from plain(FIRST + 4, NEXT, 0, [f"Awaiting the user's answer: {told(each)}" for each in state.questions])
    yield from plain(FIRST + 5, NEXT, 1, [told(each) for each in state.next_steps if each.source == "model"], 0.5)
    asked = max((each.line for each in state.request if each.source == "user"), default=0)
    todos = [
        f"Open todo{', from before the last request' if todo.line < asked else ''}: {words.todo(todo)}"
        for todo in state.todos
    ]
    yield from plain(NEEDED + 1, NEXT, 2, todos, 1)
    left = [f"Planned, with no edit seen: {prose(each.text)}" for each in state.next_steps if each.source == "plan"]
    yield from plain(USEFUL, NEXT, 3, left, 1.5)
    if finished_cleanly(report):
        yield from plain(NEEDED, NEXT, 4, ["The session finished its last turn: ask the user what comes next."])


def lasting(state: State, wanted: Wanted) -> Iterator[Offer]:
    yield from plain(FIRST + 7, RULES, 0, list(map(told, state.instructions)), 0.5)
    goals = [each for each in state.goals if each.source == "model"]
    for age, goal in enumerate(reversed(goals)):
        text = f"Before that: {told(goal)}" if age else told(goal)
        yield Offer(USEFUL + 2 * age if age else NEEDED, GOAL, (age,), bullet(text))
    if not state.request and state.last_request and state.goal != state.last_request:
        yield from plain(NEEDED, GOAL, 0, [state.goal])
    if state.plan and state.plan not in state.history and all(each.line != state.plan.line for each in state.given_up):
        lengths: Lengths = (
            (NEEDED + 3, 900),
            (USEFUL + 1, 2200),
            (DETAIL + 1, 3400),
            (DETAIL + 8, 4600),
            (SPARE, 6000),
        )
        if state.plan.line <= state.read_to:
            lengths = tuple((rank + USEFUL, size) for rank, size in lengths)
        yield from sized(state.plan, PLAN, (0,), lengths, wanted)
    yield from plain(NEEDED + 2, DEAD_ENDS, 0, list(map(told, state.dead_ends)), 0.5)
    yield from plain(USEFUL + 6, DEAD_ENDS, 1, list(map(told, reversed(state.given_up))), 2)


def done(report: Report) -> Iterator[Offer]:
    state = report.state
    yield from plain(NEEDED + 3, DONE, 0, list(map(told, state.finished)), 0.5)
    for age, commit in enumerate(reversed(state.commits)):
        gone = "; not on the branch now" if commit.on_branch is False else ""
        text = f"Committed {commit.hash}: {commit.subject} (line {commit.line}{gone})"
        yield Offer(NEEDED + 6 + 3 * age, DONE, (1, -age), bullet(text))
    todos = [text for text in state.done if not (state.commits and text.startswith("Committed "))]
    for rank, width in ((USEFUL + 2, 300), (DETAIL + 6, 900)):
        yield from plain(rank, DONE, 2, [f"Finished: {listing(todos[::-1], width)}" if todos else ""])
    links = [each.text + (" (opened here)" if each.source == "tool" else "") for each in reversed(state.references)]
    yield from plain(NEEDED + 7, DONE, 3, [f"Pull requests and issues: {listing(links, 240)}" if links else ""])
    groups: dict[str, list[str]] = {} if state.files else {"Edited": state.files_touched}
    for change in reversed(state.files):
        now = "" if (change.change, change.now) == ("deleted", "missing") else _NOW.get(change.now, "")
        groups.setdefault(change.change.capitalize() + now, []).append(change.path)
    for rank, width in ((NEEDED + 8, 200), (DETAIL + 5, 500), (SPARE + 5, 1200)):
        lists = [
            f"{label}: {listing([f'`{path}`' for path in paths], width)}" for label, paths in groups.items() if paths
        ]
        yield from plain(rank, DONE, 4, lists)
    moved = state.branch_now and report.session.branch and state.branch_now != report.session.branch
    others = words.others_uncommitted(state)
    yield from plain(NEEDED + 8, DONE, 6, [f"The checkout is now on {state.branch_now}." if moved else ""])
    yield from plain(NEEDED + 4, DONE, 5, [] if finished_cleanly(report) else _edits_not_seen(state))
    yield from plain(USEFUL, DONE, 7, [others and f"Uncommitted: {others}."])


def _edits_not_seen(state: State) -> list[str]:
    """In a fresh clone, or after a stash or reset, a clean file does not mean that the work is safe."""
    committed = max((commit.line for commit in state.commits), default=0)
    count = sum(each.line > committed and each.now == "clean" for each in state.files)
    doubt = (
        f"Check that this checkout has the edits to {plural(count, 'file')}: git shows none, and no commit was seen."
    )
    return [doubt] if count else []


def points(report: Report) -> Iterator[Offer]:
    is_busy = not finished_cleanly(report)
    for number, item in enumerate(item for item in report.points if item.trusted):
        facts = [
            f"{labels.author(item.by, item.review)}, {labels.source(item.evidence[0])}",
            "deferred" if item.deferred else "",
            words.standing(item) if item.workspace.where or item.workspace.conflict else "",
        ]
        statement = bullet(f"{item.statement} ({'; '.join(filter(None, facts))})")
        reasons = [f"  - {label.capitalize()}: {one_line(text)}" for label, text in words.reasons(item)]
        rank, section = min(NEEDED + 8 + number, DETAIL - 2), _KINDS[item.kind]
        yield Offer(rank, section, (2, number), statement)
        yield Offer(min(rank + 3, DETAIL - 1), section, (2, number), "\n".join([statement, *reasons[:1]]))
        yield Offer(rank + 16 if is_busy else USEFUL + 9, section, (2, number), "\n".join([statement, *reasons]))
