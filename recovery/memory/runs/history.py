"""A session's commands in order, each failure with the later run that shows it gone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from extractors.turns import ToolCall, Turn
from recovery.core.ids import digest
from recovery.memory.runs import output, shell
from recovery.memory.state.work import ERRORS, IN_BACKGROUND, PASSED
from recovery.store.passages import Passage
from recovery.transcripts.error_lines import ERROR
from recovery.workspace.commands import FAILED_SUMMARY, checks_in

Outcome = Literal["fixed", "passed_unchanged", "not_shown_fixed", "passed", "unknown"]

_SOME_TESTS = re.compile(r" (?:-run|-k|-t|--grep|--filter|--testNamePattern)[ =]+['\"]?([^\s'\"]+)")
_RUNNERS = re.compile(
    r"(\S+)(?: run)?( (?:test|lint|vet|clippy|type|build|compile|check|commit|push)[\w:-]*(?<!tests)(?!\S))?"
)
_PIPE = re.compile(r"\| *(?:head|tail|grep|rg|tee|cat|sed|awk|wc|sort)\b")
_GAVE_UP = re.compile(r"task failed|exited with code [1-9]|ELIFECYCLE|\b[1-9]\d* issues?:")
_ALL_WELL = re.compile(r"\b0 (?:fail|issues|errors)|\b\d+ passed\b|^PASS$", re.MULTILINE)


@dataclass
class Run:
    """One command with its result."""

    session: str
    turns: list[Turn] = field(repr=False)
    place: int  # among the turns
    call: ToolCall
    nth: int  # among the commands on its line of the transcript

    @property
    def turn(self) -> Turn:
        return self.turns[self.place]

    def id(self, kind: str) -> str:
        return digest(kind, self.session, self.turn.file, self.turn.line, self.nth)

    @cached_property
    def parts(self) -> list[str]:
        return shell.simple_commands(self.call.target)

    @cached_property
    def essence(self) -> list[str]:
        return shell.essence(self.parts)

    @cached_property
    def lines(self) -> dict[str, str]:
        return output.lines_of(self.call.output)

    @cached_property
    def failed(self) -> bool:
        """By its exit status, or by its output where a pipe or a later command hides that."""
        if self.call.outcome != "ok":
            return self.call.outcome == "failed"
        text = self.call.output
        if len(self.parts) < 2 or not shell.doing(self.parts):
            return False
        if checks_in(self.call.target) and any(sign.search(text) for sign in (FAILED_SUMMARY, ERRORS, _GAVE_UP)):
            return True
        # In what grep or a diff prints, an error's words are only quoted.
        if _ALL_WELL.search(text) or any(part.startswith(("grep", "rg", "git diff")) for part in self.parts):
            return False
        return any(map(ERROR.search, text.splitlines()))

    @cached_property
    def passed(self) -> bool:
        text = self.call.output
        if self.call.outcome != "ok" or self.failed or IN_BACKGROUND.search(text):
            return False
        if not _PIPE.search(self.call.target) or not any(
            check.purpose not in ("commit", "push") for check in checks_in(self.call.target)
        ):
            return True
        # The pipe hides the check's exit status, and a filter may hide its errors too.
        if any(part.startswith(("grep", "rg")) for part in self.parts):
            return bool(_ALL_WELL.search(text))
        return bool(PASSED.search(text)) or not output.telling(self.lines)

    def repeats(self, command: str, failure: "Run") -> bool:
        """Whether this runs one of a failure's simple commands again, or a check that takes it in."""
        return any(part == command or _takes_in(part, command, failure.call.output) for part in self.essence)


@dataclass(frozen=True, slots=True)
class RunPassage(Passage):
    """A failure's output or a command's text, in the form that `show` and `forget` take."""

    kind: Literal["error", "command"] = "command"


def runs_in(session: str, turns: list[Turn]) -> list[Run]:
    runs: list[Run] = []
    on_line: dict[tuple[str, int], int] = {}
    for place, turn in enumerate(turns):
        if (call := turn.tool) and call.action == "shell":
            nth = on_line[turn.file, turn.line] = on_line.get((turn.file, turn.line), -1) + 1
            if call.outcome != "rejected" and not turn.abandoned and "<tool_use_error>" not in call.output:
                runs.append(Run(session, turns, place, call, nth))
    return runs


def failures(runs: list[Run]) -> list[Run]:
    """Those that failed and said something. A search that finds nothing exits with 1 too."""
    return [run for run in runs if run.failed and run.lines and (shell.doing(run.parts) or output.telling(run.lines))]


def passing(failure: Run, runs: list[Run]) -> Run | None:
    """The run by which the failed command had passed. Of a chain with checks, that is those and its last command."""
    checks = [part for part in failure.essence if checks_in(part)]
    waiting = checks + failure.essence[-1:] if checks else failure.essence
    errors = output.telling(failure.lines).keys()
    for run in runs:
        if run.place > failure.place and (again := [part for part in waiting if run.repeats(part, failure)]):
            if run.passed and not _is_other_work(run, failure) and not errors & run.lines.keys():
                waiting = [part for part in waiting if part not in again]
            if not waiting:
                return run
    return None


def between(first: Run, last: Run) -> Iterator[Turn]:
    return (turn for turn in first.turns[first.place + 1 : last.place] if not turn.abandoned)


def changes_something(turn: Turn) -> bool:
    if not (call := turn.tool) or call.outcome == "rejected":
        return False
    if call.action == "shell":
        return bool(shell.doing(shell.simple_commands(call.target)))
    return call.action == "edit" and call.outcome != "failed"


def outcome_of(failure: Run, passed: Run | None) -> Outcome:
    if not passed:
        return "not_shown_fixed"
    same = failure.call.target
    # The user may have changed something by hand, and said so.
    changed = passed.call.target != same or any(
        turn.role == "user" or (changes_something(turn) and turn.tool and turn.tool.target != same)
        for turn in between(failure, passed)
    )
    return "fixed" if changed else "passed_unchanged"


def passages_of(runs: list[Run]) -> list[RunPassage]:
    texts: list[tuple[Run, Literal["error", "command"], str]] = [(run, "command", run.call.target) for run in runs]
    texts += [(run, "error", run.call.output) for run in failures(runs)]
    return [
        RunPassage(run.id(kind), "tool", text, run.turn.line, 0, run.turn.file, run.turn.time, kind=kind)
        for run, kind, text in texts
    ]


def _is_other_work(run: Run, failure: Run) -> bool:
    """A commit with another message, made after the user's next request, says nothing of the one that failed."""
    commits = any(check.purpose == "commit" for check in checks_in(failure.call.target))
    return commits and run.essence != failure.essence and any(turn.role == "user" for turn in between(failure, run))


def _takes_in(later: str, earlier: str, errors: str) -> bool:
    ours, theirs = _RUNNERS.match(later), _RUNNERS.match(earlier)
    if not ours or not theirs or ours.groups() != theirs.groups():
        return False
    if (only := _SOME_TESTS.search(later)) and only[1] not in earlier and only[1].strip("^$") not in errors:
        return False
    wider, narrower = checks_in(later), checks_in(earlier)
    return bool(narrower) and all(any(each.covers(check) for each in wider) for check in narrower)
