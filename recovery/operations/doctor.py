"""What recover can find on this machine, and whether its store is sound."""

import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from recovery.continuity.boot.checkout import ask_git
from recovery.core.errors import RecoverError, StoreError
from recovery.core.home import home, records_folder
from recovery.core.text import listing, plural
from recovery.memory.damage import damaged_lines
from recovery.operations.format_changes import format_changes
from recovery.search.embedding import hub
from recovery.search.embedding_models import models
from recovery.search.index import log_rows, repository_rows
from recovery.search.index.location import INDEX_NAME
from recovery.search.index.updating import Index
from recovery.store import hook_failures, log, log_marks, queue, record_marks, records
from recovery.transcripts.discovery import heads
from recovery.transcripts.discovery.agents import LOCATIONS, Location
from recovery.transcripts.discovery.listing import files_in, sessions_in
from recovery.transcripts.discovery.retention import DAY, WARNING_DAYS
from recovery.transcripts.discovery.scope import Scope
from recovery.views.results.doctor import Finding

Check = Callable[[], Iterator[Finding]]


def examine_machine(check_installed: Check) -> list[Finding]:
    """Run every check. The caller supplies the one that knows the agents' settings."""
    return examine([_agents, format_changes, check_installed, _git, *STORE_CHECKS, _hooks, _embedding_model])


def examine(checks: list[Check]) -> list[Finding]:
    """Run these checks. One that fails becomes a finding, and the rest still run."""
    findings: list[Finding] = []
    for check in checks:
        try:
            findings.extend(check())
        except RecoverError as error:
            if not any(finding.detail == str(error) for finding in findings):  # one cause can fail several checks
                findings.append(Finding("Store", "problem", str(error)))
    return findings


def _agents() -> Iterator[Finding]:
    projects = Scope(Path.cwd()).folders
    present = [
        (location, root) for location in LOCATIONS for root in location.roots(projects) if os.access(root, os.F_OK)
    ]
    yield from (_agent(location, root) for location, root in present)
    found = {location.agent for location, _ in present}
    if absent := [agent for agent in dict.fromkeys(location.agent for location in LOCATIONS) if agent not in found]:
        step = "If yours keeps its files elsewhere, set its variable (such as CLAUDE_CONFIG_DIR), or pass recover the file."
        yield Finding("Not found", "note", f"{', '.join(absent)}.", "" if found else step, {"agents": absent})


def _agent(location: Location, root: Path) -> Finding:
    files = files_in(location, root)
    folders = [root / pattern.partition("/")[0].partition("*")[0] for pattern in location.patterns]
    for path in (root, *folders, *(file.path for file in files)):
        if os.access(path, os.F_OK) and not os.access(path, os.R_OK):
            return Finding(location.agent, "problem", f"{path} cannot be read.", "Check its owner and permissions.")
    sessions = [found for file in files for found in sessions_in(file)]
    kept = location.retention(root) if location.retention else None
    days = kept.days if kept else None
    expiring = sum(
        days is not None and time.time() - found.modified > (days - WARNING_DAYS) * DAY for found in sessions
    )
    counted = plural(len(sessions), "file" if location.heads is heads.aider else "session")
    detail = f"{counted} in {root}. " + (
        f"Deleted after {days:g} days." if days is not None else "No age limit is known."
    )
    if kept and kept.sessions:
        detail += f" Only a project's latest {kept.sessions} are kept."
    facts: dict[str, object] = {
        "path": str(root),
        "sessions": len(sessions),
        "retention_days": days,
        "expiring": expiring,
    }
    if kept and expiring:
        step = f"Recover those that matter, or raise {kept.setting}."
        return Finding(location.agent, "note", f"{detail} {expiring} will go within {WARNING_DAYS} days.", step, facts)
    return Finding(location.agent, "ok", detail, facts=facts)


def _git() -> Iterator[Finding]:
    if checkout := ask_git(Path.cwd())():
        yield Finding("Git", "problem" if checkout.problem else "ok", checkout.problem or "It reads this repository.")


def _permissions() -> Iterator[Finding]:
    folder = home()
    if closed := [path for path in (folder, records_folder()) if not os.access(path, os.R_OK | os.W_OK | os.X_OK)]:
        step = "Check its owner and permissions, or set RECOVER_HOME to another folder."
        yield Finding("Store", "problem", f"{closed[0]} cannot be read and written.", step)
    elif os.name == "posix" and (exposed := _open_to_others(folder)):
        yield Finding("Store", "problem", f"Other users can read {exposed}.", f"Run `chmod 700` on {folder}.")
    else:
        yield Finding("Store", "ok", str(folder), facts={"path": str(folder)})


def _open_to_others(folder: Path) -> Path | None:
    """A private store hides all that is in it; a shared folder is fine if what it holds is private."""
    inside = folder.iterdir() if folder.stat().st_mode & 0o077 else []
    return next((path for path in inside if path.exists() and path.stat().st_mode & 0o077), None)


def _records() -> Iterator[Finding]:
    readable = 0
    for session in records.session_ids():
        try:
            readable += bool(records.load(session))
        except StoreError as error:
            yield Finding("Records", "problem", str(error))
    if gone := records.vanished():
        detail = f"{plural(len(gone), 'record')} vanished from {records_folder()}: {listing(gone, 200)}."
        step = "Restore each, or recover its transcript again. To accept the loss, delete its mark, such as "
        yield Finding("Records", "problem", detail, f"{step}{record_marks.path(gone[0])}.", {"vanished": gone})
    yield Finding("Records", "ok", f"{plural(readable, 'session')} stored and readable.", facts={"readable": readable})


def _log() -> Iterator[Finding]:
    losses = log_marks.losses()
    for file, missing, mark in losses:
        detail = f"{file} has lost {plural(missing, 'byte')}." if file.exists() else f"{file} has vanished."
        step = f"Restore its lines from a backup or an export. Then, or to accept the loss, delete {mark}."
        yield Finding("Log", "problem", detail, step, {"path": str(file), "missing_bytes": missing})
    readable = 0
    for file in log.files():
        lines = {number: log.decode(line, file) for number, line in enumerate(log.lines(file), 1) if line.strip()}
        damaged = list(damaged_lines(file))
        torn = [number for number, entry in lines.items() if not entry and number not in damaged]
        readable += len(lines) - len(damaged) - len(torn)
        if damaged:
            step = (
                "If a later version of recover wrote it, upgrade. Otherwise restore it, or delete it and log it again."
            )
            yield _unreadable(file, damaged, "problem", step)
        if torn:
            yield _unreadable(file, torn, "note", "A crash while writing leaves one. The other lines still count.")
    if not losses:
        yield Finding("Log", "ok", f"{plural(readable, 'line')}, and no file got shorter.", facts={"lines": readable})


def _unreadable(file: Path, lines: list[int], status: Literal["note", "problem"], step: str) -> Finding:
    detail = f"{file} has {plural(len(lines), 'line')} that cannot be read, the first at line {lines[0]}."
    return Finding("Log", status, detail, step, {"path": str(file), "damaged_lines": lines})


def _index() -> Iterator[Finding]:
    folder = home() / "cache" / INDEX_NAME
    try:
        indexed = Index().verify() if any(folder.glob("*.lance")) else set()
    except StoreError as error:
        yield Finding("Index", "problem", str(error))
        return
    indexed = {session for session in indexed if not session.startswith((log_rows.PREFIX, repository_rows.PREFIX))}
    waiting = len(set(records.session_ids()) - indexed)
    detail = f"{plural(len(indexed), 'session')} indexed." + (
        f" The next search takes up {waiting} more." if waiting else ""
    )
    yield Finding("Index", "ok", detail, facts={"indexed": len(indexed), "waiting": waiting})


def _embedding_model() -> Iterator[Finding]:
    model = models().main
    name = model.partition("@")[0]
    if hub.downloaded(model):
        yield Finding("Embeddings", "ok", f"{name} is downloaded.")
    else:
        step = "The first indexing or search with access to huggingface.co fetches it."
        yield Finding("Embeddings", "note", f"{name} is not downloaded, so search is on full text only.", step)
    lacking = Index().lacking() if (home() / "cache" / INDEX_NAME).is_dir() else set()
    if (second := models().multilingual) and second in lacking and not hub.downloaded(second):
        detail = f"{second.partition('@')[0]} is not downloaded, so scripts other than Latin are on full text only."
        yield Finding("Embeddings", "note", detail, "`recover index` fetches it (480 MB by default).")


def _hooks() -> Iterator[Finding]:
    failures, waiting = hook_failures.latest(), len(queue.waiting())
    facts: dict[str, object] = {"failures": [each._asdict() for each in failures], "queued": waiting}
    queued = f" {plural(waiting, 'session')} queued for the next search or index." if waiting else ""
    if failures:
        last = failures[-1]
        detail = f"{plural(len(failures), 'failure')} logged, the latest in {last.event} at {last.time}: {last.problem}"
        yield Finding(
            "Hooks", "note", detail + queued, f"Read them in {hook_failures.folder()}, then delete it.", facts
        )
    else:
        yield Finding("Hooks", "ok", f"No failure is logged.{queued}", facts=facts)


STORE_CHECKS: list[Check] = [_permissions, _records, _log, _index]
