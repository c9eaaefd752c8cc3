"""What a handoff could say, each entry with how much a successor needs it. A long one is offered in several lengths."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise, takewhile, zip_longest
from typing import TYPE_CHECKING

from extractors.terms import terms
from recovery.core import labels
from recovery.core.sentences import shortened
from recovery.core.text import listing, one_line, plural, prose
from recovery.memory.state.talk import changes_course, is_assent, is_bare_reply
from recovery.views import words
from recovery.views.markdown.packing import ONLY_IF_NEEDED, Offer

if TYPE_CHECKING:
    from extractors.schema import Item
    from recovery.store.report import Report, State
    from recovery.store.working_state import Noted

SECTIONS = (
    GAPS := "Gaps in this record",
    REQUEST := "What the user wants now",
    OVERTAKEN := "Said before the user changed course. It holds only where it fits the above",
    STOP := "Where it stopped",
    NEXT := "Next steps",
    RULES := "The user's rules",
    PLAN := "The approved plan",
    GOAL := "Goal",
    DONE := "What was done",
    DECISIONS := "Decisions, and why",
    CONSTRAINTS := "Constraints",
    OPEN := "Open questions",
    DEAD_ENDS := "Dead ends",
    HISTORY := "Worth a look: earlier quotations, in order. They may not be what was decided, or what still holds",
)
# Ranks. A session that finished cleanly gets nothing from DETAIL on.
FIRST, NEEDED, USEFUL, DETAIL, SPARE = 0, 10, 20, 30, 40
RECENT_REQUESTS = 2  # how far back the history of such a session goes

_KINDS = {"decision": DECISIONS, "ruled_out": DEAD_ENDS, "constraint": CONSTRAINTS, "open_question": OPEN}
_SPEAKERS = {"thinking": "agent, thinking", "report": "subagent", "summary": "compaction summary"}
_NOW = {
    "uncommitted": ", uncommitted now",
    "clean": ", nothing uncommitted now",
    "missing": ", not in the checkout now",
}
_FILE_LINK = re.compile(r"\[([^\]\n]{1,120})\]\(/[^)\n]{1,300}\)")
_PICK = re.compile(r"\b(?:\d{1,2}|[A-Da-d])\b")
_BLOCK_OPENING = re.compile(r"^(?=#|>|<|[-+*=_] |[-=_*]{3}|```|~~~)")

Wanted = Callable[[str], bool]
Lengths = tuple[tuple[float, int], ...]  # ranks, each with the characters that are offered at it


def offers(report: Report, goal: str) -> Iterator[Offer]:
    about = terms(goal)

    def wanted(text: str) -> bool:
        return bool(about) and len(about & terms(text)) >= min(2, (len(about) + 1) // 2)

    state, brief = report.state, _finished_cleanly(report)
    parts = (
        *(_gaps(report), _request(state, wanted), _stop(report, wanted), _next_steps(report), _lasting(state, wanted)),
        *(_done(report), _points(report), _history(report, wanted)),
    )
    for offer in (offer for part in parts for offer in part):
        if offer.rank > NEEDED + 3 and wanted(offer.text):
            yield offer._replace(rank=NEEDED + offer.rank / 10)
        else:
            yield offer._replace(rank=ONLY_IF_NEEDED) if brief and offer.rank >= DETAIL else offer


def _finished_cleanly(report: Report) -> bool:
    state = report.state
    committed = max((commit.line for commit in state.commits), default=0)
    unsaved = any(each.now == "uncommitted" or (each.now != "clean" and each.line > committed) for each in state.files)
    loose = (state.todos, state.next_steps, state.questions, state.blockers, state.unverified_claims, state.unreported)
    return report.session.ending == "finished" and not unsaved and not any(loose)


def _bullet(text: str) -> str:
    """Transcript text as one line of a list, unable to open a heading, list, fence or quotation."""
    return "- " + _BLOCK_OPENING.sub(r"\\", one_line(text))


def _plain(rank: float, section: str, group: int, texts: list[str], step: float = 0.0) -> Iterator[Offer]:
    for number, text in enumerate(filter(str.strip, texts)):
        yield Offer(rank + step * number, section, (group, number), _bullet(text))


def _told(entry: Noted) -> str:
    """An account stands bare. What somebody said is a quotation."""
    if entry.source in ("model", "tool"):
        return f"{entry.text} (line {entry.line})"
    return f"{_SPEAKERS.get(entry.source, entry.source)}, line {entry.line}: {words.quoted(entry.text)}"


def _sized(entry: Noted, section: str, place: tuple[int, ...], lengths: Lengths, wanted: Wanted) -> Iterator[Offer]:
    outline = entry.source in ("plan", "summary", "report")
    whole = _FILE_LINK.sub(r"\1", entry.text)
    for rank, size in lengths:
        text = whole if entry.source == "model" else shortened(whole, size, outline=outline, wanted=wanted)
        yield Offer(rank, section, place, _bullet(_told(replace(entry, text=text))))
        if entry.source == "model" or len(whole) <= size:
            return


def _or_picked(wanted: Wanted, reply: Noted | None) -> Wanted:
    """Also want the options that a reply such as "2" names."""
    picks = _PICK.findall(reply.text) if reply and reply.source == "user" and is_bare_reply(reply.text) else []
    option = re.compile(rf"\W*(?:option )?(?:{'|'.join(picks)})[.):*]", re.IGNORECASE)
    return (lambda text: wanted(text) or bool(option.match(text))) if picks else wanted


def _gaps(report: Report) -> Iterator[Offer]:
    damage = [f"line {entry.line} ({entry.problem})" for entry in report.session.damage]
    torn = f"The transcript is damaged at {listing(damage, 200)}." if damage else ""
    yield from _plain(FIRST - 1, GAPS, 0, report.problems[:2])
    yield from _plain(NEEDED, GAPS, 1, [*report.problems[2:], torn], 1)


def _request(state: State, wanted: Wanted) -> Iterator[Offer]:
    if not state.request:
        yield from _plain(FIRST, REQUEST, 0, [state.last_request or state.goal])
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
        yield from _sized(entry, section, (0, number), lengths, _or_picked(wanted, reply))
    if state.last_request.endswith("never have seen it)"):
        yield from _plain(NEEDED, REQUEST, 1, ["That was queued; the agent may never have seen it."])


def _stop(report: Report, wanted: Wanted) -> Iterator[Offer]:
    state = report.state
    yield from _plain(FIRST + 2, STOP, 0, [words.ending(report.session, for_agent=True)])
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
        yield from _sized(entry, STOP, (1, -age), lengths, wanted)
    if not state.progress and state.last_reply and state.request_answered:
        yield from _plain(NEEDED, STOP, 1, [f"The agent's last words: {prose(state.last_reply)}"])
    yield from _plain(FIRST + 4, STOP, 2, [state.in_flight and f"Last step: {state.in_flight}"])
    edited = max((each.line for each in state.files), default=0)
    for age, run in enumerate(reversed(state.checks)):
        if run.result == "failed" and not run.failing and any(f"(line {run.line})" in text for text in state.blockers):
            continue  # the blocker says the same, and quotes the error
        rank = NEEDED + age if run.result == "failed" else DETAIL + 3 * age if age else NEEDED + 6
        since = "; files were edited since" if edited > run.line else ""
        yield Offer(rank, STOP, (3, -age), _bullet(words.check_run(run) + since))
    named = [f"(line {run.line})" for run in state.checks if run.failing]
    yield from _plain(NEEDED + 2, STOP, 4, [text for text in state.blockers if not any(at in text for at in named)], 3)
    yield from _plain(NEEDED + 2, STOP, 5, [f"The agent said {words.claim(each)}" for each in state.unverified_claims])
    silent = [f"No result seen from {each.text} (line {each.line})" for each in reversed(state.unreported)]
    yield from _plain(NEEDED + 6, STOP, 6, silent, 5)


def _next_steps(report: Report) -> Iterator[Offer]:
    state = report.state
    yield from _plain(FIRST + 4, NEXT, 0, [f"Awaiting the user's answer: {_told(each)}" for each in state.questions])
    yield from _plain(FIRST + 5, NEXT, 1, [_told(each) for each in state.next_steps if each.source == "model"], 0.5)
    asked = max((each.line for each in state.request if each.source == "user"), default=0)
    todos = [
        f"Open todo{', from before the last request' if todo.line < asked else ''}: {words.todo(todo)}"
        for todo in state.todos
    ]
    yield from _plain(NEEDED + 1, NEXT, 2, todos, 1)
    left = [f"Planned, with no edit seen: {prose(each.text)}" for each in state.next_steps if each.source == "plan"]
    yield from _plain(USEFUL, NEXT, 3, left, 1.5)
    if _finished_cleanly(report):
        yield from _plain(NEEDED, NEXT, 4, ["The session finished its last turn: ask the user what comes next."])


def _lasting(state: State, wanted: Wanted) -> Iterator[Offer]:
    yield from _plain(FIRST + 7, RULES, 0, list(map(_told, state.instructions)), 0.5)
    goals = [each for each in state.goals if each.source == "model"]
    for age, goal in enumerate(reversed(goals)):
        text = f"Before that: {_told(goal)}" if age else _told(goal)
        yield Offer(USEFUL + 2 * age if age else NEEDED, GOAL, (age,), _bullet(text))
    if not state.request and state.last_request and state.goal != state.last_request:
        yield from _plain(NEEDED, GOAL, 0, [state.goal])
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
        yield from _sized(state.plan, PLAN, (0,), lengths, wanted)
    yield from _plain(NEEDED + 2, DEAD_ENDS, 0, list(map(_told, state.dead_ends)), 0.5)
    yield from _plain(USEFUL + 6, DEAD_ENDS, 1, list(map(_told, reversed(state.given_up))), 2)


def _done(report: Report) -> Iterator[Offer]:
    state = report.state
    yield from _plain(NEEDED + 3, DONE, 0, list(map(_told, state.finished)), 0.5)
    for age, commit in enumerate(reversed(state.commits)):
        gone = "; not on the branch now" if commit.on_branch is False else ""
        text = f"Committed {commit.hash}: {commit.subject} (line {commit.line}{gone})"
        yield Offer(NEEDED + 6 + 3 * age, DONE, (1, -age), _bullet(text))
    todos = [text for text in state.done if not (state.commits and text.startswith("Committed "))]
    for rank, width in ((USEFUL + 2, 300), (DETAIL + 6, 900)):
        yield from _plain(rank, DONE, 2, [f"Finished: {listing(todos[::-1], width)}" if todos else ""])
    links = [each.text + (" (opened here)" if each.source == "tool" else "") for each in reversed(state.references)]
    yield from _plain(NEEDED + 7, DONE, 3, [f"Pull requests and issues: {listing(links, 240)}" if links else ""])
    groups: dict[str, list[str]] = {} if state.files else {"Edited": state.files_touched}
    for change in reversed(state.files):
        now = "" if (change.change, change.now) == ("deleted", "missing") else _NOW.get(change.now, "")
        groups.setdefault(change.change.capitalize() + now, []).append(change.path)
    for rank, width in ((NEEDED + 8, 200), (DETAIL + 5, 500), (SPARE + 5, 1200)):
        lists = [
            f"{label}: {listing([f'`{path}`' for path in paths], width)}" for label, paths in groups.items() if paths
        ]
        yield from _plain(rank, DONE, 4, lists)
    moved = state.branch_now and report.session.branch and state.branch_now != report.session.branch
    others = words.others_uncommitted(state)
    yield from _plain(NEEDED + 8, DONE, 6, [f"The checkout is now on {state.branch_now}." if moved else ""])
    yield from _plain(NEEDED + 4, DONE, 5, [] if _finished_cleanly(report) else _edits_not_seen(state))
    yield from _plain(USEFUL, DONE, 7, [others and f"Uncommitted: {others}."])


def _edits_not_seen(state: State) -> list[str]:
    """In a fresh clone, or after a stash or reset, a clean file does not mean that the work is safe."""
    committed = max((commit.line for commit in state.commits), default=0)
    count = sum(each.line > committed and each.now == "clean" for each in state.files)
    doubt = (
        f"Check that this checkout has the edits to {plural(count, 'file')}: git shows none, and no commit was seen."
    )
    return [doubt] if count else []


def _points(report: Report) -> Iterator[Offer]:
    is_busy = not _finished_cleanly(report)
    for number, item in enumerate(item for item in report.points if item.trusted):
        facts = [
            f"{labels.author(item.by, item.review)}, {labels.source(item.evidence[0])}",
            "deferred" if item.deferred else "",
            words.standing(item) if item.workspace.where or item.workspace.conflict else "",
        ]
        statement = _bullet(f"{item.statement} ({'; '.join(filter(None, facts))})")
        reasons = [f"  - {label.capitalize()}: {one_line(text)}" for label, text in words.reasons(item)]
        rank, section = min(NEEDED + 8 + number, DETAIL - 2), _KINDS[item.kind]
        yield Offer(rank, section, (2, number), statement)
        yield Offer(min(rank + 3, DETAIL - 1), section, (2, number), "\n".join([statement, *reasons[:1]]))
        yield Offer(rank + 16 if is_busy else USEFUL + 9, section, (2, number), "\n".join([statement, *reasons]))


def _history(report: Report, wanted: Wanted) -> Iterator[Offer]:
    """Nothing that no model has read is quoted without the user's next message, which may have turned it down."""
    state = report.state
    entries = [each for each in state.history if each.source == "model" or not _held_what_was_given_up(each, state)]
    entries = [each for before, each in pairwise([None, *entries]) if each and not _answers_nothing(before, each)]
    reach = RECENT_REQUESTS if _finished_cleanly(report) else len(entries)
    spoke = [(each.line, 0, number) for number, each in enumerate(entries) if each.source == "user"]

    questions: dict[tuple[int, ...], tuple[int, int, int]] = {
        (reply.line, 0, number + 1): (asked.line, 0, number)
        for number, (asked, reply) in enumerate(pairwise(entries))
        if reply.source == "user" and asked.source != "user" and (asked.line == reply.line or is_bare_reply(reply.text))
    }

    def followed(offer: Offer) -> Offer:
        later = [place for place in spoke if place > offer.place] if offer.place[0] >= state.read_to else []
        needs = later[:1] + list(takewhile(lambda place: changes_course(entries[place[2]].text), later[1:]))
        asked = [questions[place] for place in (offer.place, *needs) if place in questions]
        return offer._replace(needs=tuple(place for place in (*needs, *asked) if place != offer.place))

    for number, (entry, reply) in enumerate(zip_longest(entries, entries[1:])):
        place = (entry.line, 0, number)
        age = sum(other > place for other in spoke)
        lengths: Lengths = ((USEFUL + 4 + 2.5 * age, 350), (DETAIL + 2 * age, 900), (SPARE + age, 2400))
        if entry.source == "user":
            lengths = ((NEEDED + 4 + min(age, 20) / 2, 260), (USEFUL + 5 + age, 600), (DETAIL + 7 + age, 1200))
            if entry.line <= state.read_to:  # a model has already taken from it what lasts
                lengths = ((USEFUL + age * (3 if entry.text.endswith("?") else 1), 260), (DETAIL + 5 + age, 600))
        elif entry.source == "agent" and entry.line <= state.read_to:  # a closing report says most of what was done
            lengths = ((USEFUL + 1 + 1.5 * age, 700), (USEFUL + 7 + 2 * age, 1400), (SPARE + age, 2400))
        elif entry.source in ("plan", "summary", "model"):
            lengths = ((USEFUL + 4.5, 700), (DETAIL + age, 1600), (SPARE + age, 3500))
        if age >= reach:
            lengths = tuple((rank + DETAIL, size) for rank, size in lengths)
        if place in spoke[:1] and not state.read_to:  # how it began
            lengths = ((USEFUL, 260), *lengths)
        for offer in _sized(entry, HISTORY, place, lengths, _or_picked(wanted, reply)):
            if entry.source == "model":
                offer = offer._replace(text=_bullet(f"As of line {entry.line}, in a model's words: {entry.text}"))
            yield followed(offer)
    excerpts = [item for item in report.items if not item.trusted]
    ranks = {item.id: number for number, item in enumerate(excerpts)}
    for number, item in enumerate(labels.as_conversation(excerpts)):
        place = (0 if item.evidence[0].file else item.exchange[0].line, 1, number)
        rank = (USEFUL + 6 if item.at_risk else SPARE) + 1.5 * ranks[item.id]
        yield followed(Offer(rank, HISTORY, place, _excerpt(item), quote=prose(item.exchange[0].text)))


def _answers_nothing(before: Noted | None, entry: Noted) -> bool:
    """Whether it is a bare yes or pick whose question is not at hand. A no stays, since it may disown a quotation."""
    is_alone = entry.source == "user" and (before is None or before.source not in ("agent", "plan"))
    return is_alone and is_assent(entry.text) and not changes_course(entry.text)


def _held_what_was_given_up(entry: Noted, state: State) -> bool:
    """Whether a model found a dropped plan in this turn, or in the agent's work on the same request."""
    asked = [each.line for each in (*state.history, *state.request) if each.source == "user"]
    if entry.source == "user":
        return any(each.line == entry.line for each in state.given_up)
    return any(bisect_right(asked, each.line) == bisect_right(asked, entry.line) for each in state.given_up)


def _excerpt(item: Item) -> str:
    known = words.standing(item) if not item.at_risk else ""
    source = _bullet(", ".join(filter(None, (item.date, labels.start(item), known))))
    return "\n".join([source, *(f"  - {speaker}: {text}" for speaker, text in words.exchange(item))])
