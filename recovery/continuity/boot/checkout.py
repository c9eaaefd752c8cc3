"""The branch, the latest commits, and what is not committed or pushed."""

from collections.abc import Callable
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from recovery.core.errors import GitError
from recovery.core.git import git, history
from recovery.core.redaction import redactor
from recovery.core.repository import toplevel

LATEST_COMMITS = 5
COUNTED_COMMITS = 100
OPENED_COMMITS = 20  # whose files are listed
SWEEP_FILES = 50  # a commit to more, such as a reformatting, says nothing about any one of them

_QUESTIONS = {
    "status": ("status", "--porcelain", "-z", "--branch", "--no-renames", "--no-ahead-behind"),
    "log": ("log", "-z", f"-{COUNTED_COMMITS}", "--format=%h %ct %s"),
    "edits": ("log", "-z", f"-{OPENED_COMMITS}", "--no-renames", "--name-status", "--format=%x01%as"),
    "unpushed": ("rev-list", "--abbrev-commit", f"-{COUNTED_COMMITS}", "HEAD", "--not", "--remotes", "--"),
    "remotes": ("remote",),
}


class Commit(NamedTuple):
    hash: str
    time: int
    subject: str


class Checkout(NamedTuple):
    branch: str  # empty if `git status` gave no answer, and then `uncommitted` is not known
    commits: list[Commit]  # the latest
    commit_times: list[int]  # of more of them
    uncommitted: list[str]
    has_remote: bool
    unpushed: list[str]  # hashes of the commits that no remote branch has, as of the last fetch
    problem: str = ""  # why git failed, and what to do
    edited: tuple[
        tuple[str, str], ...
    ] = ()  # each file that the latest commits changed, with the last day that one did


def ask_git(folder: Path) -> Callable[[], Checkout | None]:
    """Put all the questions at once. What it returns waits for the answers: None outside a repository."""
    if not toplevel(folder):
        return lambda: None
    answers, problems = dict.fromkeys(_QUESTIONS, ""), dict.fromkeys(_QUESTIONS, "")

    def ask(name: str) -> None:
        try:
            answers[name] = (history if name in ("log", "edits", "unpushed") else git)(folder, *_QUESTIONS[name])
        except GitError as error:
            problems[name] = str(error)

    threads = [Thread(target=ask, args=(name,), daemon=True) for name in _QUESTIONS]
    for thread in threads:
        thread.start()

    def wait() -> Checkout | None:
        for thread in threads:
            thread.join()
        return _checkout(**answers)._replace(problem=next(filter(None, problems.values()), ""))

    return wait


def _checkout(status: str, log: str, edits: str, unpushed: str, remotes: str) -> Checkout:
    redact = redactor()
    heading, *changed = status.split("\0")
    entries = (entry.split(" ", 2) for entry in log.split("\0") if entry)
    commits = [Commit(name, int(time or 0), subject) for name, time, subject in entries]
    return Checkout(
        branch=redact(heading.removeprefix("## ").removeprefix("No commits yet on ").partition("...")[0]),
        commits=[commit._replace(subject=redact(commit.subject)) for commit in commits[:LATEST_COMMITS]],
        commit_times=[commit.time for commit in commits],
        uncommitted=[redact(entry[3:]) for entry in changed if entry],
        has_remote=bool(remotes),
        unpushed=unpushed.split() if remotes else [],
        edited=tuple((redact(file), day) for file, day in _edited(edits).items()),
    )


def _edited(log: str) -> dict[str, str]:
    """An added file does not count: the first commit of a shallow clone adds them all."""
    days: dict[str, str] = {}
    for commit in log.split("\x01")[1:]:
        day, *fields = commit.split("\0")
        if len(fields) // 2 > SWEEP_FILES:
            continue
        for change, file in zip(fields[::2], fields[1::2], strict=False):
            if change.strip() != "A":
                days[file] = max(day, days.get(file, ""))
    return days
