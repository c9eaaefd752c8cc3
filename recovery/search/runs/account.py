"""A run as a search result: the command, its error, and what happened until it passed. All of it is quoted."""

from typing import Literal

from extractors.schema import Evidence
from extractors.turns import Turn
from recovery.memory.runs import history, output
from recovery.memory.runs.history import Run
from recovery.search.results import Ran, SearchResult, Step
from recovery.store.passages import sentence_spans
from recovery.store.record import Record
from recovery.transcripts.error_lines import FAILED_TEST
from recovery.transcripts.paths import relative

MAX_ERROR_LINES, MAX_STEPS, WORDS_CHARS = 4, 8, 300
_NEXT_TURNS = 12  # that are searched for the agent's remark on a run


def of_failure(
    record: Record, runs: list[Run], run: Run, fitting: set[str], steps: int | None = MAX_STEPS
) -> SearchResult:
    """`fitting` are the gists of its lines that the query matched."""
    errors = _error_lines(run, fitting)
    passed = history.passing(run, runs)
    ran = Ran(command=run.call.target, output=errors, outcome=history.outcome_of(run, passed))
    if passed:
        every = _steps(list(history.between(run, passed)), record.report.session.cwd)
        ran.steps = _chosen(every, steps)
        ran.steps_left_out = len(every) - len(ran.steps)
        ran.passed = Step(kind="command", text=passed.call.target, line=passed.turn.line, file=passed.turn.file or None)
    if not passed or (ran.steps and all(step.kind != "agent" for step in ran.steps)):
        ran.said_after = _remark(passed or run)
    line, file = run.call.output_line or run.turn.line, run.turn.file or None
    quotes = [Evidence(line=line, quote=text, offset=run.call.output.find(text), file=file) for text in errors]
    return _result(record, run, "error", quotes, ran)


def of_command(record: Record, runs: list[Run], run: Run) -> SearchResult:
    if run in history.failures([run]):
        ran = of_failure(record, runs, run, set()).run
    else:
        outcome: history.Outcome = "passed" if run.passed else "not_shown_fixed" if run.failed else "unknown"
        ran = Ran(command=run.call.target, outcome=outcome, said_after=_remark(run))
    quote = Evidence(line=run.turn.line, quote=run.call.target, file=run.turn.file or None)
    return _result(record, run, "command", [quote], ran)


def of_id(record: Record, key: str) -> SearchResult | None:
    """The error or command that has this whole id, with every step."""
    runs = history.runs_in(record.id, record.turns)
    for run in runs:
        if run.id("error") == key:
            return of_failure(record, runs, run, set(), None)
        if run.id("command") == key:
            return of_command(record, runs, run)
    return None


def _result(
    record: Record, run: Run, kind: Literal["error", "command"], quotes: list[Evidence], ran: Ran | None
) -> SearchResult:
    session = record.report.session
    return SearchResult(
        id=run.id(kind),
        kind=kind,
        by="agent",
        statement=quotes[0].quote,
        evidence=quotes,
        files=list(dict.fromkeys(step.text for step in (ran.steps if ran else []) if step.kind == "edit")),
        date=(run.turn.time or session.ended or session.started)[:10],
        session=session.id,
        transcript=session.transcript,
        run=ran,
    )


def _error_lines(run: Run, fitting: set[str]) -> list[str]:
    """In their own order: one that fits the query, a failed test's name, and then the most telling."""
    telling = list(output.telling(run.lines) or list(run.lines)[-2:])
    fit = [key for key in (*telling, *run.lines) if key in fitting]
    tests = [key for key in telling if FAILED_TEST.match(run.lines[key])]
    chosen = list(dict.fromkeys([*fit[:1], *tests[:1], *fit, *telling]))[:MAX_ERROR_LINES]
    return [line for key, line in run.lines.items() if key in chosen]


def _steps(turns: list[Turn], cwd: str) -> list[Step]:
    """Each file and command once, where it first came."""
    steps: dict[tuple[str, str], Step] = {}
    for turn in turns:
        new = [_words(turn)] if turn.role in ("agent", "user") and turn.text.strip() else []
        if (call := turn.tool) and history.changes_something(turn):
            texts = [relative(path, cwd) for path in call.files] if call.action == "edit" else [call.target]
            kind: Literal["edit", "command"] = "edit" if call.action == "edit" else "command"
            run = Run("", [turn], 0, call, 0)
            failed = kind == "command" and run.failed
            error = next(iter(output.telling(run.lines).values()), "") if failed else ""
            new = [
                Step(kind=kind, text=text, line=turn.line, file=turn.file or None, failed=failed, error=error)
                for text in texts
            ]
        for step in new:
            steps.setdefault((step.kind, step.text), step)
    return list(steps.values())


def _chosen(steps: list[Step], limit: int | None) -> list[Step]:
    """The first ones, which answer the error. Later work may have nothing to do with it."""
    if limit is None or len(steps) <= limit:
        return steps
    deeds = [place for place, step in enumerate(steps) if step.kind in ("edit", "command") and not step.failed]
    # What is said just before a change gives its reason; what is said before that is mostly "let me look".
    reasons = [place - 1 for place in deeds if place and steps[place - 1].kind in ("agent", "user")]
    retries = [place for place, step in enumerate(steps) if step.failed]
    return [steps[place] for place in sorted({*deeds, *reasons, *retries} or range(limit))[:limit]]


def _remark(run: Run) -> Step | None:
    """The agent's next words, unless the user spoke or another command ran first."""
    for turn in run.turns[run.place + 1 : run.place + 1 + _NEXT_TURNS]:
        if turn.role == "user" or (turn.tool and turn.tool.action in ("shell", "edit")):
            break
        if turn.role == "agent" and turn.file == run.turn.file and turn.text.strip() and not turn.abandoned:
            return _words(turn)
    return None


def _words(turn: Turn) -> Step:
    """A turn's opening sentences."""
    prose = turn.text[: 3 * WORDS_CHARS].partition("\n```")[0]
    spans = list(sentence_spans(prose, WORDS_CHARS)) or [(0, 0)]
    start = spans[0][0]
    end = max(end for _, end in spans if end - start <= WORDS_CHARS)
    kind: Literal["agent", "user"] = "user" if turn.role == "user" else "agent"
    return Step(kind=kind, text=turn.text[start:end], line=turn.line_at(start), file=turn.file or None)
