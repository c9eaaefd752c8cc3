"""Export the store, and merge in the stores of other machines."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from recovery.core.errors import ForgottenError, NotFoundError, StoreError
from recovery.core.locks import locked
from recovery.core.redaction import redactor
from recovery.memory import write
from recovery.memory.projects.selection import select_project
from recovery.operations.forget.purge import finish_forgetting, purging, surviving
from recovery.operations.redact_again import redact_store
from recovery.store import archive, log, records, tombstones
from recovery.store.archive import Archive
from recovery.store.erasing import Eraser
from recovery.store.points_only import entries_of_points, record_of_points, vouched_for
from recovery.store.records import Record
from recovery.store.rewording import reworded
from recovery.store.tombstones import ALLOW, FORGET
from recovery.views.results.transfer import Counts, Exported, Imported


def export_archive(
    file: str | PathLike[str], project: str | PathLike[str] | None = None, *, points_only: bool = False
) -> Exported:
    """Write the records and the log, or one project's, to a file that `import_archives` reads.

    With `points_only`, conversations, excerpts and imported docs are left out.
    """
    finish_forgetting()
    with suppress(StoreError):  # a store that cannot be written can still be exported
        with locked("indexer", timeout=600):
            redact_store()
        write.settle_projects()
    result = Exported(str(Path(file).absolute()), conversations=not points_only)
    forgotten = tombstones.in_force()
    entries = [entry for entry in log.entries() if entry.type != log.REWRITE and not forgotten.covers_entry(entry)]
    sessions = records.session_ids()
    if project is not None:
        keys, sessions, result.problems = select_project(Path(project))
        entries = [entry for entry in entries if entry.project in keys or entry.fields.get("session") in sessions]
        if not sessions and not _stated(entries):
            raise NotFoundError(f"Nothing stored comes from {project}. Check the path, or run `recover index`.")

    def readable() -> Iterator[Record]:
        for session in sessions:
            try:
                if (record := records.load(session)) and not forgotten.covers(record.report):
                    yield forgotten.erased(record)
            except StoreError as error:
                result.problems.append(str(error))

    chosen: Iterable[Record] = readable()
    if points_only:
        vouched = vouched_for(entries)
        chosen = [bare for record in chosen if (bare := record_of_points(record, vouched))]
        entries = entries_of_points(entries, chosen)
    result.sessions, result.entries = archive.write(Path(result.file), chosen, entries), len(_stated(entries))
    return result


def import_archives(files: Iterable[str | PathLike[str]], *, forget_projects: bool = False) -> Imported:
    """Merge archives into the store. All are checked first: if one is bad, nothing changes.

    A project that they have forgotten takes this store's own sessions with it, so that needs `forget_projects`.
    """
    archives = [Archive(Path(file)) for file in files]
    entries = [entry for each in archives for entry in each.entries]
    if not forget_projects:
        _refuse_to_lose_projects(entries)
    result = Imported(entries=Counts(found=len(_stated(entries))))
    # Tombstones first, so that nothing which they name touches the disk.
    _take_tombstones([entry for entry in entries if entry.type in (FORGET, ALLOW)], result)
    forgotten, redact = tombstones.in_force(), redactor()
    erasers: dict[str, Eraser] = {}
    with write.batch():
        for record in (record for each in archives for record in each.records()):
            record = reworded(record, redact)
            if record.id in forgotten.cuts:
                erasers[record.id] = Eraser(record, forgotten.cuts[record.id])
            _take_record(record, result)
    kept = [survivor for entry in entries if (survivor := surviving(entry, forgotten, erasers.get))]
    stated = _stated(kept)
    write.adopt(entry for entry in kept if entry.type == log.SIGNS)
    result.entries.added += write.adopt(stated)
    result.entries.forgotten = result.entries.found - len(stated)
    result.entries.unchanged = len(stated) - result.entries.added
    write.settle_projects()
    return result


def _stated(entries: list[log.Entry]) -> list[log.Entry]:
    """Those that are counted: a project's signs travel too, but nobody logged them."""
    return [entry for entry in entries if entry.type != log.SIGNS]


def _refuse_to_lose_projects(entries: list[log.Entry]) -> None:
    ours = list(log.entries())
    known = {entry.id for entry in ours}
    theirs = tombstones.replay([*ours, *(entry for entry in entries if entry.id not in known)])
    if keys := theirs.projects.keys() - tombstones.in_force().projects.keys():
        held = sum(entry.project in keys for entry in _stated(ours))
        for session in records.session_ids():  # docs too
            with suppress(StoreError):
                report = records.load_report(session)
                held += bool(report and report.project and report.project.key in keys)
        if held:
            raise StoreError(
                f"The archive has forgotten a project of which this store holds {held} sessions and entries. "
                "Nothing was imported. To forget it here too, add --forget-projects."
            )


def _take_tombstones(entries: list[log.Entry], result: Imported) -> None:
    finish_forgetting()
    known = {entry.id for entry in log.entries(FORGET, ALLOW)}
    if new := [entry for entry in entries if entry.id not in known]:
        before = records.session_ids()
        with purging():
            result.entries.added += write.adopt(new)
        result.tombstones = sum(entry.id not in known for entry, _ in tombstones.in_force().stones)
        result.removed = sorted(set(before) - set(records.session_ids()))


def _take_record(record: Record, result: Imported) -> None:
    counts = result.sessions
    counts.found += 1
    try:
        stored = records.load(record.id)
        record = tombstones.in_force().admitted(record, stored)
        if stored and stored.report.project:  # where the project is on this machine
            record = replace(record, report=record.report.model_copy(update={"project": stored.report.project}))
        # Ours goes second, to win a tie: it was checked against the workspace here.
        standing = write.save(records.merge(record, stored) if stored else record).record
    except ForgottenError:
        counts.forgotten += 1
    except StoreError as error:
        counts.failed += 1
        result.problems.append(str(error))
    else:
        counts.added += stored is None
        counts.unchanged += standing == stored
        counts.updated += stored is not None and standing != stored
