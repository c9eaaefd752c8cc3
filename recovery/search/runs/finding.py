"""Finds the runs that a query names, and gives them their place among the other results."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from recovery.core.errors import StoreError
from recovery.core.redaction import redact
from recovery.memory import database
from recovery.memory.runs import history, output, shell, table
from recovery.memory.sync import sync
from recovery.search.results import SearchResult
from recovery.search.runs import account
from recovery.search.runs.matching import MIN_WORDS, Match, matches
from recovery.search.wording import agent_key, path_key, paths_in
from recovery.store import records
from recovery.store.record import Record
from recovery.transcripts.error_lines import FAILED_TEST

RUN_KINDS = ("error", "command")
MAX_AMONG_OTHERS = 3
_QUESTION = re.compile(r"(?:why|how|what|which|when|where|who|did|does|do|is|are|was|should|can)\s", re.IGNORECASE)
_SHELL_SIGNS = re.compile(r" --?\w|[/|=$]|&&")

Among = dict[str, list[str]]


class Found(NamedTuple):
    result: SearchResult
    leads: bool  # the query is plainly this error or command, and no question that shares its words


def find_runs(query: str, among: Among, limit: int) -> list[Found]:
    """At most one a session. Unless their kind is asked for, there are few."""
    (kind,) = among.get("kind", [""])
    if "tags" in among or kind not in ("", *RUN_KINDS):
        return []
    sync(thorough=kind in RUN_KINDS)  # any other search is thorough when it opens the index
    query, limit = redact(query), limit if kind else min(limit, MAX_AMONG_OTHERS)  # as the records are
    errors = [] if kind == "command" else list(islice(_errors(query, among), limit))
    if kind == "error" or any(each.leads for each in errors):
        return errors
    return list(islice(_commands(query, among), limit)) or errors


def with_runs(results: list[SearchResult], runs: list[Found], limit: int) -> list[SearchResult]:
    """Runs go first if the query is plainly one, and otherwise take only places that are free."""
    first, last = ([each.result for each in runs if each.leads == leads] for leads in (True, False))
    for run in first if results else ():
        run.score = max(run.score, results[0].score)
    for run in last if results else ():
        run.score = min(run.score, results[-1].score)
    return [*first, *results, *last][:limit]


def _errors(query: str, among: Among) -> Iterator[Found]:
    lines = output.lines_of(query)
    telling = output.telling(lines)
    is_question = "\n" not in query and bool(_QUESTION.match(query)) and ":" not in query
    pasted = ("\n" in query or bool(telling)) and not is_question
    tests = {key for key, line in telling.items() if FAILED_TEST.match(line)}
    asked = sorted(telling or lines, key=lambda key: key not in tests)
    if not asked or (not pasted and "kind" not in among and len(asked[0].split()) < MIN_WORDS):
        return
    with database.reading() as rows:
        failures = table.failures_of(rows, _project(among), "" if pasted else asked[0])
    seen: set[object] = set()
    found_same = False
    for match in matches(asked, failures, tests=tests, loosely=pasted):
        if match.failure.session in seen or (found_same and not match.exact and match.failure.outcome != "fixed"):
            continue
        if result := _kept(match.failure.session, among, lambda record, match=match: _error(record, match)):  # type: ignore[misc]
            seen.add(result.session)
            found_same |= match.exact
            # "timeout error handling" speaks of trouble too, and is a subject.
            yield Found(result, pasted and (match.exact or "\n" in query or ":" in query))


def _error(record: Record, match: Match) -> SearchResult | None:
    runs = history.runs_in(record.id, record.turns)
    if not (run := next((run for run in runs if run.id("error") == match.failure.id and run.lines), None)):
        return None
    result = account.of_failure(record, runs, run, match.gists)
    result.score = round(match.score, 4)
    if result.run:
        result.run.similar = not match.exact
    return result


def _commands(query: str, among: Among) -> Iterator[Found]:
    line = " ".join(query.replace("\\\n", " ").strip("` ").split())
    parts = shell.essence(shell.simple_commands(line))
    wanted = max(parts, key=len, default="")[: table.COMMAND_CHARS]
    has_signs = bool(_SHELL_SIGNS.search(line))
    if not wanted or not (" " in wanted or has_signs or "kind" in among):
        return

    def best(record: Record) -> SearchResult | None:
        runs = history.runs_in(record.id, record.turns)
        fitting = [
            run
            for run in runs
            if any(f"{part[: table.COMMAND_CHARS]} ".startswith(f"{wanted} ") for part in run.essence)
        ]
        if not fitting:
            return None
        run = max(fitting, key=lambda run: (len({*parts} & {*run.essence}), run.call.target == line, run.place))
        result = account.of_command(record, runs, run)
        result.score = 1.0 if wanted in run.essence else 0.5
        return result

    with database.reading() as rows:
        sessions = table.sessions_that_ran(rows, _project(among), wanted)
    for session in sessions:
        if result := _kept(session, among, best):
            yield Found(result, has_signs or result.score == 1)


def _project(among: Among) -> str | None:
    return among["project"][0] if "project" in among else None


def _kept(session: str, among: Among, find: Callable[[Record], SearchResult | None]) -> SearchResult | None:
    """What `find` gives of a session's record, if it meets the filters."""
    try:
        record = records.load(session)
    except StoreError:  # damaged since the database looked: the index's notes name it
        return None
    if not record or not (result := find(record)) or not result.run:
        return None
    info = record.report.session
    named = [*result.files, *paths_in(" ".join([result.run.command, *result.run.output]))]
    tests: dict[str, Callable[[str], bool]] = {
        "agent": lambda agent: agent == agent_key(info.agent),
        "branch": lambda branch: branch == info.branch,
        "since": lambda day: result.date >= day,
        "until": lambda day: result.date <= day,
        "files": lambda file: any(path_key(file) in path_key(path) for path in named),
    }
    return result if all(test(value) for name, test in tests.items() for value in among.get(name, ())) else None
