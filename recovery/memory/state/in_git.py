"""Hold a session's files and commits against what git says now."""

import os
from contextlib import suppress
from datetime import date, timedelta

from recovery.core import git
from recovery.core.redaction import redactor
from recovery.core.repository import toplevel
from recovery.store.report import State
from recovery.workspace.folder import Workspace


def check_in_git(state: State, workspace: Workspace, started: str) -> None:
    """Fill in the state's `now`, `on_branch`, `branch_now` and `uncommitted`. Raises `GitError`."""
    if not toplevel(workspace.root):
        return
    redact, dirty = redactor(), set(workspace.uncommitted)
    state.uncommitted = list(map(redact, workspace.uncommitted))
    state.branch_now = redact(workspace.branch)
    for change in state.files:
        exact = change.path in dirty or os.path.lexists(workspace.root / change.path)
        found = [change.path] if exact else workspace.resolve([change.path])
        if os.path.isabs(change.path) and (exact or not found):  # noqa: PTH117
            continue  # outside the repository
        change.now = "uncommitted" if dirty.intersection(found) else "clean" if found else "missing"
    if state.commits:
        since = []
        with suppress(ValueError, OverflowError):
            since = [f"--since={date.fromisoformat(started[:10]) - timedelta(days=2)}"]
        log = git.history(workspace.root, "log", "--format=%H %s", *since).splitlines()
        # A rebase changes the hash, and keeps the subject.
        known = {part for entry in log for part in (entry[:7], entry.partition(" ")[2])}
        for commit in state.commits:
            commit.on_branch = commit.hash in known or commit.subject in known
