"""Read-only questions to git."""

import math
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

TIMEOUT_SECONDS = 20
# Reading must not take the index lock from a running agent, fetch from a remote, or start a repository's programs.
_SETTINGS = ["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"]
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
    """What git printed; empty when there is no git, no repository or no answer."""
    if (timeout := min(timeout, seconds_left())) <= 0:
        return ""
    try:
        done = subprocess.run(
            ["git", *_SETTINGS, "-C", str(folder), *arguments],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            timeout=timeout,
            env={**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"},
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace") if done.returncode == 0 else ""


def toplevel(folder: Path) -> Path | None:
    found = git(folder, "rev-parse", "--show-toplevel").rstrip("\n")
    return Path(found) if found else None


def tracked_files(folder: Path) -> list[str]:
    return git(folder, "ls-files", "-z").split("\0")[:-1]


def uncommitted_files(folder: Path) -> list[str]:
    """Changed, staged and untracked files below `folder`, relative to it. Ignored files are left out."""
    prefix = git(folder, "rev-parse", "--show-prefix").rstrip("\n")
    entries = git(folder, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", ".").split("\0")
    return [entry[3:].removeprefix(prefix) for entry in entries if entry]


def commit_messages(folder: Path, count: int) -> list[tuple[str, str]]:
    """The latest commits as (short hash, message); for a subfolder, those that touch it."""
    scope = [] if (folder / ".git").exists() else ["--", "."]
    entries = git(folder, "log", "-z", f"-{count}", "--no-merges", "--format=%h %B", *scope).split("\0")
    return [(commit, message) for commit, _, message in (entry.partition(" ") for entry in entries if entry)]
