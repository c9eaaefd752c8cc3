"""What the tool calls show of the work: checks, commits, files, and jobs that never reported."""

import re
from dataclasses import replace
from typing import Literal

from extractors.turns import ToolCall, Turn
from recovery.core.sentences import sentences
from recovery.core.text import clip
from recovery.store.working_state import CheckRun, Commit, FileChange, Noted
from recovery.transcripts.paths import relative
from recovery.workspace.commands import FAILED_SUMMARY, Check, checks_in, command_parts

MAX_FAILING, MAX_REFERENCES, MAX_CHECKS, MAX_REFUSED = 8, 10, 6, 3

Calls = list[tuple[int, ToolCall]]

_COMMIT = re.compile(r"^\[[^\]\n]+ ([0-9a-f]{7,40})\] (.+)", re.MULTILINE)
_FAILING = re.compile(
    r"^[ \t]*(?:--- FAIL:|FAILED|FAIL:?|ERROR:?(?= \S+::))[ \t]+(\S*\w\S*)|^test (\S+) \.\.\. FAILED"
    r"|^[ \t]*(?:\(fail\)|[✗✕×●]) (.{4,120})|^(\S+[(:]\d+[,:]\d+\)?:? .{4,140})",
    re.MULTILINE,
)
ERRORS = re.compile(r"\berror(?: TS\d+|\[E\d+\]):|\b[1-9]\d* (?:errors?|fail|failing)\b|^make.*\*\*\*", re.MULTILINE)
PASSED = re.compile(r"\bpass(?:ed|ing)?\b|^ok\b|\b0 (?:issues|errors)|\bsuccess|\bbuilt in\b", re.I | re.MULTILINE)
_CANNOT_RUN = re.compile(
    r"^.*(?:command not found|permission denied|operation not permitted|unknown (?:flag|option|command)"
    r"|unrecognized (?:option|arguments)|missing script|could not resolve host).*",
    re.IGNORECASE | re.MULTILINE,
)
_LINK = re.compile(r"https://[\w.-]+/[\w./-]+/(?:pull|issues|merge_requests)/(\d+)")
_NAMED = re.compile(r"\b(?:PR|pull request|issue) ?#(\d+)", re.IGNORECASE)
_CREATES = re.compile(r"\b(?:gh|glab) (?:pr|mr|issue) create\b")
_REMOVES = re.compile(r"\s*(?:git )?rm +(.+)")
IN_BACKGROUND = re.compile(r"running in background with ID: (\w+)")
_PATH = re.compile(r"(?<![\w./-])[\w./-]*\w\.[A-Za-z]{1,5}\b")
_EDITS = re.compile(
    r"^(?:#+|\d+[.)]|[-*|]) .*\b(?:add|create|update|modify|edit|change|remove|delete|rename|new)\b|^#+ |^\W*Files?\b",
    re.IGNORECASE,
)


def calls_in(turns: list[Turn]) -> Calls:
    """A subagent's calls get the line at which the session stood, since its file has lines of its own."""
    calls: Calls = []
    line = 0
    for turn in turns:
        line = line if turn.file else turn.line
        if turn.tool and not turn.abandoned:
            calls.append((line, replace(turn.tool, output_line=0) if turn.file else turn.tool))
    return calls


def refused(calls: Calls) -> list[Noted]:
    """Commands that the machine could not run, unless the same program worked later."""
    found: dict[str, Noted] = {}
    for line, call in calls:
        if call.action != "shell":
            continue
        parts = (part.split() for part in command_parts(call.target))
        program = next((" ".join(words[:2]) for words in parts if words and words[0] != "cd"), "")
        if call.outcome == "failed" and (error := _CANNOT_RUN.search(call.output)):
            found[program] = Noted(f"`{clip(call.target, 120)}` gave: {clip(error[0], 200)}", line, "tool")
        elif call.outcome == "ok":
            found.pop(program, None)
    return sorted(found.values(), key=lambda entry: entry.line)[-MAX_REFUSED:]


def check_runs(calls: Calls) -> list[CheckRun]:
    """The runs that no later one covers, oldest first."""
    latest: dict[Check, tuple[int, ToolCall]] = {}
    for line, call in calls:
        if call.action == "shell" and call.outcome in ("ok", "failed") and "<tool_use_error>" not in call.output:
            checks = [check for check in checks_in(call.target) if check.purpose not in ("commit", "push")]
            latest = {old: run for old, run in latest.items() if not any(new.covers(old) for new in checks)}
            latest |= dict.fromkeys(checks, (line, call))
    runs = list({id(call): _run(line, call) for line, call in latest.values()}.values())
    return [run for run in runs[:-MAX_CHECKS] if run.result == "failed"] + runs[-MAX_CHECKS:]


def _run(line: int, call: ToolCall) -> CheckRun:
    result: Literal["passed", "failed", "unknown"] = "passed"
    if call.outcome == "failed" or FAILED_SUMMARY.search(call.output) or ERRORS.search(call.output):
        result = "failed"
    elif IN_BACKGROUND.search(call.output) or ("|" in call.target and not PASSED.search(call.output)):
        result = "unknown"  # a pipe hides the exit status
    names = ("".join(groups).strip() for groups in _FAILING.findall(call.output)) if result == "failed" else ()
    return CheckRun(call.target, call.output_line or line, result, list(dict.fromkeys(names))[:MAX_FAILING])


def commits(calls: Calls) -> list[Commit]:
    """An amended commit counts once."""
    made = {
        subject.strip(): Commit(name[:7], clip(subject, 200), call.output_line or line)
        for line, call in calls
        if call.action == "shell" and "git " in call.target
        for name, subject in _COMMIT.findall(call.output)
    }
    return list(made.values())


def references(turns: list[Turn]) -> list[Noted]:
    """The pull requests and issues that were opened or spoken of, each at its last mention, by its link if known."""
    found: dict[str, Noted] = {}
    for turn in turns:
        opened = turn.tool.output if turn.tool and _CREATES.search(turn.tool.target) else ""
        text = turn.text if turn.role in ("user", "agent") else opened
        for match in (*_NAMED.finditer(text), *_LINK.finditer(text)):
            known = found.pop(match[1], None)
            keep = known and (known.source == "tool" or (_LINK.match(known.text) and match.re is _NAMED))
            mention = Noted(match[0], turn.line, "tool" if opened else "user" if turn.role == "user" else "agent")
            found[match[1]] = known if known and keep else mention
    return list(found.values())[-MAX_REFERENCES:]


def file_changes(calls: Calls, cwd: str) -> list[FileChange]:
    """In the order of their last change."""
    changes: dict[str, FileChange] = {}
    seen: set[str] = set()
    for line, call in calls:
        if call.outcome != "ok":
            continue
        paths = [relative(path, cwd) for path in call.files]
        for path in paths if call.action == "edit" else ():
            earlier, name = changes.pop(path, None), call.name.lower()
            is_new = (
                earlier.change == "created" if earlier else path not in seen and name.startswith(("write", "create"))
            )
            changes[path] = FileChange(
                path, line, "deleted" if "delete" in name else "created" if is_new else "changed"
            )
        seen.update(paths)
        for path in _removed(call, cwd):
            earlier = changes.pop(path, None)
            if not (earlier and earlier.change == "created"):
                changes[path] = FileChange(path, line, "deleted")
    return list(changes.values())


def _removed(call: ToolCall, cwd: str) -> list[str]:
    if call.action != "shell" or "rm " not in call.target:
        return []
    words = (word for part in command_parts(call.target) if (rm := _REMOVES.match(part)) for word in rm[1].split())
    paths = (relative(word, cwd).removeprefix("./") for word in words if _PATH.fullmatch(word))
    return [path for path in paths if not path.startswith("/")]


def plan_left(plan: Noted, changes: list[FileChange]) -> list[Noted]:
    """The plan's steps that name only files with no edit since. A step that names no file cannot be judged."""
    edited = {change.path.rpartition("/")[2] for change in changes if change.line > plan.line}
    left: dict[frozenset[str], Noted] = {}
    for text in filter(_EDITS.match, sentences(plan.text)):
        quoted = " ".join(re.findall(r"`([^`\s]+)`", text))
        names = frozenset(path.rpartition("/")[2] for path in _PATH.findall(quoted) if "/" in path)
        if names and not names & edited:
            left.setdefault(names, Noted(text.replace("**", "").lstrip("#-*| "), plan.line, "plan"))
    return list(left.values())


def unreported(turns: list[Turn]) -> list[Noted]:
    """Subagents with no answer, and commands sent to the background that no later call looked at."""
    jobs: dict[str, Noted] = {}
    agents: list[Noted] = []
    for turn in turns:
        if turn.role == "report" and agents:
            del agents[0]  # a report does not name its call
        if not (call := turn.tool):
            continue
        jobs = {name: job for name, job in jobs.items() if name not in call.target + call.output}
        if call.action == "shell" and (job := IN_BACKGROUND.search(call.output)):
            jobs[job[1]] = Noted(f"background command `{clip(call.target, 200)}`", turn.line, "tool")
        elif call.action == "delegate" and call.target and call.outcome in ("ok", "unknown") and not call.output:
            agents.append(Noted(f"subagent: {clip(call.target, 200)}", turn.line, "tool"))
    return sorted([*jobs.values(), *agents], key=lambda entry: entry.line)
