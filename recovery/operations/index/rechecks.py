"""Which stored sessions have points at risk in a project that has moved on."""

from pathlib import Path

from recovery.core.errors import GitError, StoreError
from recovery.core.files import stamp
from recovery.core.git import head
from recovery.core.home import records_folder
from recovery.operations.index.seen import Memory, SeenRecord


def refresh(memory: Memory) -> None:
    """Bring what is remembered of the records level with them, opening only those that changed."""
    before, memory.records = memory.records, {}
    for path in records_folder().glob("*.jsonl"):
        seen, now = before.get(path.stem), stamp(path)
        memory.records[path.stem] = seen if seen and seen.stamp == now else _look(path.stem, now)


def overtaken(memory: Memory) -> dict[str, str]:
    """Each such session, with its project's HEAD."""
    at_risk = {session: seen for session, seen in memory.records.items() if seen.at_risk and seen.root}
    heads = {root: _head(Path(root)) for root in {seen.root for seen in at_risk.values()}}
    by_project = sorted(at_risk.items(), key=lambda pair: pair[1].root)
    return {session: heads[seen.root] for session, seen in by_project if heads[seen.root] not in ("", seen.head)}


def _head(root: Path) -> str:
    try:
        return head(root)
    except GitError:  # the last check stands until git works again
        return ""


def _look(session: str, now: str) -> SeenRecord:
    from recovery.store.records import load_report

    try:
        report = load_report(session)
    except StoreError:  # indexing it reports this
        report = None
    if not report or not report.project:
        return SeenRecord(now)
    return SeenRecord(now, report.project.root, report.project.head, any(item.at_risk for item in report.items))
