"""The one place where the transcript, a model's reading and git become the state that every view shows."""

from dataclasses import replace

from extractors.schema import Fact, Reading
from extractors.turns import Turn
from recovery.core.errors import GitError
from recovery.memory.state import talk, work
from recovery.memory.state.in_git import check_in_git
from recovery.store.record import Record, read_so_far
from recovery.store.report import Report, State
from recovery.store.working_state import Noted
from recovery.workspace.folder import Workspace


def with_state(record: Record, workspace: Workspace | None = None) -> Record:
    """The record with its working state and a title. It is for use, never for saving."""
    report = record.report
    if report.doc:
        return record
    state, problems = _from_turns(record), []
    others = [*(goal.text for goal in state.goals), *(commit.subject for commit in state.commits)]
    others += [entry.text for entry in (*state.history, *state.request) if entry.source == "user"]
    title = talk.title(state.goal, others)
    if report.reading and (so_far := read_so_far(record)):
        title = report.reading.title or title
        if report.reading.state:
            _add_reading(state, report.reading, record.turns[: so_far[0]], record.turns[so_far[0] :])
    if workspace:
        try:
            check_in_git(state, workspace, report.session.started)
        except GitError as error:
            problems = [f"Its files and commits were not checked: {error}"]
    session = report.session.model_copy(
        update={"title": report.session.title or ("" if title == state.goal else title)}
    )
    update = {"state": state, "session": session, "problems": report.problems + problems}
    return replace(record, report=report.model_copy(update=update | {"complete": report.complete and not problems}))


def _from_turns(record: Record) -> State:
    report, turns, calls = record.report, talk.conversation(record.turns), work.calls_in(record.turns)
    state = report.state.model_copy()
    state.request = talk.current_request(turns)
    first, last = (state.request[0].line, state.request[-1].line) if state.request else (0, 0)
    said = [entry for entry in talk.progress(turns, first) if entry not in state.request]
    state.progress = [entry for entry in said if entry.line >= last]
    earlier = [entry for entry in talk.history(turns, first) if entry not in state.request]
    state.history = sorted(earlier + [entry for entry in said if entry.line < last], key=lambda entry: entry.line)
    state.plan = talk.approved_plan(turns)
    opening = next((turn for turn in turns if talk.is_request(turn) and talk.is_substantive(turn.text)), None)
    goals = [talk.noted(opening, 300)] if opening else []
    goals += [Noted(talk.plan_title(state.plan.text), state.plan.line, "plan")] if state.plan else []
    state.goals = sorted(goals, key=lambda goal: goal.line)
    state.instructions = _rules(report, turns)
    state.questions = talk.questions(turns)
    state.todos = talk.still_wanted(state.todos, turns)
    state.checks = work.check_runs(calls)
    state.dead_ends = work.refused(calls)
    state.commits = work.commits(calls)
    state.references = work.references(turns)
    state.files = work.file_changes(calls, report.session.cwd)
    # A client's notice that a job ended is not among the turns, so an older job has most likely reported.
    state.unreported = [job for job in work.unreported(turns) if job.line >= first]
    # Once the user has spoken again, only a reader can tell how much of the plan still holds.
    if plan := state.plan:
        later = (turn for turn in turns if turn.line > plan.line and talk.is_request(turn))
        if not any(talk.is_substantive(turn.text) for turn in later):
            state.next_steps = work.plan_left(plan, state.files)
            state.history = [entry for entry in state.history if entry.source != "plan"]
    return state


def _rules(report: Report, turns: list[Turn]) -> list[Noted]:
    """The standing rules among the excerpts, so not those that the user dismissed."""
    quotes = {item.evidence[0].quote for item in report.items if not item.trusted and item.kind == "constraint"}
    if not quotes:
        return []
    from extractors.offline.rules import standing_rules  # this loads the offline reader

    rules = (rule for rule in standing_rules(turns) if rule.quote in quotes)
    return [Noted(rule.quote, rule.turn.line_at(rule.start), "user") for rule in rules]


def _add_reading(state: State, reading: Reading, read: list[Turn], unread: list[Turn]) -> None:
    """What lasts is always taken. What was true of the moment is current only if the session has not moved on."""

    def facts(*roles: str) -> list[Noted]:
        return [_noted(fact) for fact in reading.state if fact.role in roles]

    later = talk.conversation(unread)
    asked_again = any(talk.is_request(turn) or turn.role == "plan" for turn in later)
    moved_on = asked_again or any(turn.role in ("agent", "tool") for turn in later)
    state.read_to = max((turn.line for turn in read if not turn.file), default=0)
    state.goals = facts("goal") + [goal for goal in state.goals if goal.line > state.read_to or not facts("goal")]
    state.instructions = facts("instruction") + [rule for rule in state.instructions if rule.line > state.read_to]
    state.finished = facts("done")
    state.dead_ends = facts("dead_end") + state.dead_ends
    state.given_up = list(map(_noted, reading.given_up))
    if not asked_again:
        state.request = facts("request") + state.request
    if moved_on:
        then = facts("in_flight", "next", *(["request"] if asked_again else []))
        passed = [replace(entry, line=state.read_to) for entry in then]
        state.history = sorted(state.history + passed, key=lambda entry: entry.line)
    else:
        state.progress = facts("in_flight") + state.progress
        state.next_steps = facts("next")
        state.questions = facts("question") or state.questions


def _noted(fact: Fact) -> Noted:
    return Noted(fact.text, fact.evidence.line, "model")
