"""Hold what the agent reported against its own tool results and git. When in doubt, say nothing."""

import re
from dataclasses import dataclass
from itertools import islice
from os.path import exists
from textwrap import shorten

from pydantic import BaseModel

from extractors.turns import ToolCall, Turn
from recovery.core import git
from recovery.core.repository import toplevel
from recovery.transcripts.clipping import GAP
from recovery.workspace.claim_wording import Said, claims_in
from recovery.workspace.commands import FAILED_SUMMARY, checks_in, command_parts
from recovery.workspace.folder import Workspace

CLAIM_LENGTH = 120
REPLIES_READ = 200

_NOUNS = {
    "test": "test run",
    "lint": "lint run",
    "types": "type check",
    "build": "build",
    "commit": "commit",
    "push": "push",
}
# Signs that a job was done in a way that `checks_in` does not know.
_MENTIONS = {
    kind: re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for kind, pattern in {
        "test": r"test|\bspecs?\b|\bpass(?:ed|ing)?\b|^ok\s",
        "lint": r"lint|ruff|clippy|biome|\bvet\b|\d issues|checks passed",
        "types": r"type.?check|check.types|tsc|mypy|pyright|buil[dt]",
        "build": r"buil[dt]|compil|test|tsc|\bvet\b|clippy|install",
        "commit": r"commit|\b(?:merge|rebase|cherry-pick|revert|jj|gt|release)\b",
        "push": r"push|\b(?:gh pr create|gt|release|publish|deploy)\b| -> ",
    }.items()
}
_SCRIPT = re.compile(r"\.(?:sh|ps1|bat)\b|\b(?:make|just|task|mise|run|ci|check|verify|validate|pre-commit)\b")
_LOOKS = re.compile(r"\s*(?:rtk )?(?:cd|echo|ls|grep|rg|find|wc|nl|sed|rm|git (?:status|diff|show|add|log))\b")
_PRINTS = re.compile(r"\s*(?:cat|head|tail)\b(?!.*(?:\.(?:log|out|output|txt)\b))")
_GIT_SUMMARY = re.compile(r"^(?:\[.+ [0-9a-f]{7,40}\] | (?:create mode|delete mode|rename) ).*", re.MULTILINE)
_REMOVES = re.compile(r"\b(?:rm|mv)\b")
_FAILED = {
    "test": FAILED_SUMMARY,
    "lint": re.compile(r"^Found [1-9]\d* errors?\.$|\([1-9]\d* errors?,|^[1-9]\d* issues:", re.MULTILINE),
    "types": re.compile(r"error TS\d+|^Found [1-9]\d* errors? in", re.MULTILINE),
    "build": re.compile(r"error TS\d+|could not compile|build failed", re.IGNORECASE),
    "commit": re.compile(r"nothing to commit|no changes added to commit|hook.{0,20} failed"),
    "push": re.compile(r"failed to push|\[(?:remote )?rejected\]|^fatal: ", re.MULTILINE),
}
_WORKED = {
    "commit": re.compile(r"^\[[^\]\n]+ [0-9a-f]{7,40}\]|\d files? changed", re.MULTILINE),
    "push": re.compile(r"(?:\.\.[0-9a-f]{7,}|\[new \w+\]) +\S+ -> |Everything up-to-date"),
}
_SOURCE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|swift|cs|c|cc|cpp|h|hpp|exs?|vue|svelte|dart|scala)$")
_SCRATCH = re.compile(r"/(?:private/)?tmp/")
_HASH = re.compile(r"(?<![\w/-])(?=[a-f]*\d)(?=\d*[a-f])(?:[0-9a-f]{7,10}|[0-9a-f]{40})(?![\w/-])")


class Claim(BaseModel):
    """Something the agent reported that the evidence contradicts or lacks."""

    line: int
    claim: str
    problem: str


@dataclass(frozen=True)
class _Run:
    index: int
    where: str
    call: ToolCall

    def failed(self, kind: str) -> bool:
        if kind in _WORKED and _WORKED[kind].search(self.call.output):
            return False
        # A pipe hides the exit status, and a chain's may belong to any of its commands.
        alone = not re.search(r"&&|[;|]", re.sub(r"^cd \S+ && ", "", self.call.target))
        return bool(_FAILED[kind].search(self.call.output)) or (alone and self.call.outcome == "failed")


def unverified_claims(turns: list[Turn], cwd: str, workspace: Workspace | None) -> list[Claim]:
    """The agent's last word on each subject, where the evidence contradicts or lacks it. Latest first."""
    turns = [turn for turn in turns if not turn.abandoned]
    if not any(turn.tool and turn.tool.output for turn in turns):
        return []  # the format keeps no results
    found: dict[tuple[int, str], Claim] = {}
    for index, said in _last_words(turns):
        if said.kind == "file":
            problem = _missing_file(said.path, turns, cwd, workspace)
        else:
            problem = _against_runs(said, index, turns, cwd)
            if not problem and said.kind == "commit" and workspace:
                problem = _missing_commit(said, workspace)
        if problem:
            text = shorten(said.sentence, CLAIM_LENGTH, placeholder=GAP).rstrip(".:!")
            line = turns[index].line_at(said.offset)
            found.setdefault((line, text), Claim(line=line, claim=text, problem=problem))
    return list(found.values())


def _last_words(turns: list[Turn]) -> list[tuple[int, Said]]:
    replies = (i for i in reversed(range(len(turns))) if turns[i].role == "agent" and not turns[i].file)
    last: dict[tuple[str, str], tuple[int, Said]] = {}
    for index in islice(replies, REPLIES_READ):
        for said in reversed(list(claims_in(turns[index].text))):
            last.setdefault((said.kind, said.path), (index, said))
    return [(index, said) for index, said in last.values() if not said.denied]


def _where(turn: Turn, line: int) -> str:
    return "in a subagent" if turn.file else f"line {line or turn.line}"


def _may_have_done(turn: Turn, kind: str) -> bool:
    """Whether a turn could be evidence that we cannot read: a script, a hook, a subagent, or the user's own run."""
    call, mention = turn.tool, _MENTIONS[kind].search
    if call is None:
        told = turn.role in ("summary", "report") or (turn.role == "user" and "\n" in turn.text)
        return told and bool(mention(turn.text))
    if call.action != "shell":
        return call.action in ("delegate", "other") and bool(mention(f"{call.name} {call.target} {call.output}"))
    if not call.target or (kind in _WORKED and (call.target.endswith(GAP) or _WORKED[kind].search(call.output))):
        return True
    command, _, _ = call.target.partition("<<")
    for part in command_parts(command):
        purposes = {check.purpose for check in checks_in(part)}
        if _LOOKS.match(part) or _PRINTS.match(part):
            continue
        if purposes & _WORKED.keys():
            hooks = _GIT_SUMMARY.sub("", call.output)
            if kind not in _WORKED and (GAP in hooks or mention(hooks)):
                return True
        elif mention(part) or mention(call.output) or (purposes <= {"build"} and _SCRIPT.search(part)):
            return True
    return False


def _last_evidence(turns: list[Turn], kind: str) -> _Run | bool:
    """The last run of this kind; else whether there is something that may have been one."""
    for index in reversed(range(len(turns))):
        turn, call = turns[index], turns[index].tool
        if call and call.action == "shell":
            if call.outcome == "rejected" or "<tool_use_error>" in call.output:
                continue
            if any(check.purpose == kind for check in checks_in(call.target)):
                return _Run(index, _where(turn, call.output_line), call)
        if _may_have_done(turn, kind):
            return True
    return False


def _against_runs(said: Said, index: int, turns: list[Turn], cwd: str) -> str:
    kind, noun = said.kind, _NOUNS[said.kind]
    run = _last_evidence(turns, kind)
    if run is False:
        worked_here = any(turn.tool and turn.tool.action == "edit" for turn in turns[:index])
        return f"the transcript shows no {noun}" if worked_here else ""
    if run is True or run.index > index:
        return ""  # a later run replaces the claim, and if it failed it is listed as failing
    if run.failed(kind):
        return f"the last {noun} failed ({run.where})"
    if kind in _WORKED:
        return ""
    for turn in turns[run.index :]:
        if turn.tool and turn.tool.action == "edit" and turn.tool.outcome == "ok":
            for file in turn.tool.files:
                if _SOURCE.search(file) and (file.startswith(cwd) or not _SCRATCH.match(file)):
                    return f"{_name(file)} was edited ({_where(turn, turn.line)}) after the last {noun} ({run.where})"
    return ""


def _name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def _missing_commit(said: Said, workspace: Workspace) -> str:
    named = _HASH.search(said.sentence)
    if not named or not toplevel(workspace.root) or git.objects_named(workspace.root, named[0]):
        return ""
    return f"the workspace has no commit {named[0]}"


def _missing_file(path: str, turns: list[Turn], cwd: str, workspace: Workspace | None) -> str:
    name = _name(path)
    calls = [(turn, turn.tool) for turn in turns if turn.tool and name in turn.tool.target + turn.tool.output]
    written = [file for _, call in calls if call.action == "edit" for file in call.files if _name(file) == name]
    if workspace:
        on_disk = any(exists(workspace.root / file) for file in (path, *written))  # noqa: PTH110 - never raises
        if on_disk or workspace.resolve([path]):
            return ""
    if calls and all(call.action == "edit" and call.outcome in ("failed", "rejected") for _, call in calls):
        turn, call = calls[-1]
        return f"writing {name} failed ({_where(turn, call.output_line)})"
    elsewhere = any(file.startswith(("/", "..")) and not file.startswith(cwd) for file in (path, *written))
    removed = any(call.action == "shell" and _REMOVES.search(call.target) for _, call in calls)
    return f"the workspace has no {path}" if workspace and not elsewhere and not removed else ""
