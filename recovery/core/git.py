"""Read-only questions to git. Each is answered, or raises `GitError`."""

import math
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from recovery.core.errors import GitError
from recovery.core.repository import toplevel

TIMEOUT_SECONDS = 20
# Reading must not take the index lock from a running agent, fetch from a remote, or start a repository's programs.
_SETTINGS = ["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"]
_SETTINGS += ["-c", "i18n.logOutputEncoding=UTF-8", "-c", "color.ui=false"]  # the output is parsed
_MAX_CAUSE = 300  # characters
_deadlines = [math.inf]


@contextmanager
def until(deadline: float) -> Iterator[None]:
    """Inside this, no git of any thread runs past this moment of `time.monotonic`."""
    _deadlines.append(deadline)
    try:
        yield
    finally:
        _deadlines.pop()


def seconds_left() -> float:
    return min(_deadlines) - time.monotonic()


def git(folder: Path, *arguments: str, timeout: float = TIMEOUT_SECONDS) -> str:
    """Run git in a repository, and return what it printed. Raises `GitError` unless it succeeds."""
    done = _run(folder, arguments, timeout)
    if done.returncode:
        raise _failure(folder, arguments, done)
    return done.stdout.decode(errors="replace")


def history(folder: Path, *arguments: str) -> str:
    """Run a command that walks back from HEAD. Empty outside a repository, and before the first commit."""
    if not toplevel(folder):
        return ""
    done = _run(folder, arguments)
    if done.returncode and head(folder):
        raise _failure(folder, arguments, done)
    return done.stdout.decode(errors="replace")


def head(folder: Path) -> str:
    """The commit that is checked out. Empty outside a repository, and before the first commit."""
    if not toplevel(folder):
        return ""
    if not (commit := _answer(folder, "rev-parse", "--verify", "-q", "HEAD")):
        git(folder, "symbolic-ref", "HEAD")  # fails if the branch is damaged, not merely new
    return commit or ""


def objects_named(folder: Path, *prefixes: str) -> list[str]:
    """The hashes in the repository that start with any of these, each of four or more digits."""
    options = [f"--disambiguate={prefix}" for prefix in prefixes]
    return list(dict.fromkeys(git(folder, "rev-parse", *options).split())) if toplevel(folder) else []


def in_history(folder: Path, commit: str) -> bool:
    """Whether HEAD is this commit or descends from it."""
    if not head(folder):
        return False
    found = _answer(folder, "rev-parse", "--verify", "-q", "--end-of-options", f"{commit}^{{commit}}")
    return bool(found and _answer(folder, "merge-base", "--is-ancestor", found, "HEAD") is not None)


def is_ignored(folder: Path, file: str) -> bool:
    return _answer(folder, "check-ignore", "-q", "--", f"./{file}") is not None


def tracked_files(folder: Path) -> list[str]:
    return git(folder, "ls-files", "-z").split("\0")[:-1] if toplevel(folder) else []


def uncommitted_files(folder: Path) -> list[str]:
    """Changed, staged and untracked files below `folder`, relative to it. Ignored files are left out."""
    if not toplevel(folder):
        return []
    prefix = git(folder, "rev-parse", "--show-prefix").rstrip("\n")
    entries = git(folder, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", ".").split("\0")
    return [entry[3:].removeprefix(prefix) for entry in entries if entry]


def commit_messages(folder: Path, count: int) -> list[tuple[str, str]]:
    """The latest commits as (short hash, message); for a subfolder, those that touch it."""
    scope = [] if (folder / ".git").exists() else ["--", "."]
    entries = history(folder, "log", "-z", f"-{count}", "--no-merges", "--format=%h %B", *scope).split("\0")
    return [(commit, message) for commit, _, message in (entry.partition(" ") for entry in entries if entry)]


def _answer(folder: Path, *arguments: str) -> str | None:
    """For the commands that say "no" by exiting with 1, which gives None."""
    done = _run(folder, arguments)
    if done.returncode not in (0, 1):
        raise _failure(folder, arguments, done)
    return None if done.returncode else done.stdout.decode(errors="replace").strip()


def _run(
    folder: Path, arguments: tuple[str, ...], timeout: float = TIMEOUT_SECONDS
) -> subprocess.CompletedProcess[bytes]:
    late = GitError(f"git gave no answer in time in {folder}. Run `git {arguments[0]}` there to see what holds it up.")
    if (timeout := min(timeout, seconds_left())) <= 0:
        raise late
    try:
        return subprocess.run(
            ["git", *_SETTINGS, "-C", str(folder), *arguments],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            timeout=timeout,
            env={**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"},
        )
    except subprocess.TimeoutExpired:
        raise late from None
    except OSError as error:
        cause = f"git cannot be started ({error.strerror}), and {folder} is in a repository."
        raise GitError(f"{cause} Install git, or put it on the PATH.") from error


def _failure(folder: Path, arguments: tuple[str, ...], done: subprocess.CompletedProcess[bytes]) -> GitError:
    from shlex import quote

    from recovery.core.redaction import redact

    said = redact(done.stderr.decode(errors="replace"))
    lines = said.strip().splitlines() or [f"exit status {done.returncode}"]
    cause = " ".join([line for line in lines if line.startswith(("error:", "fatal:"))] or lines[:1])
    step = f"Run `git {arguments[0]}` there to see more."
    if "safe.directory" in said:
        root = quote(str(toplevel(folder) or folder))
        step = f"If you trust its owner, run `git config --global --add safe.directory {root}`."
    return GitError(f"git failed in {folder} ({cause[:_MAX_CAUSE].removeprefix('fatal: ')}). {step}")
