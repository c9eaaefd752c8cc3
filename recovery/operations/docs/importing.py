"""Move Markdown behind search."""

import hashlib
from collections.abc import Iterable
from functools import cache
from os import PathLike
from pathlib import Path

from recovery.core.encoding import encodable
from recovery.core.errors import DocError, ForgottenError, StoreError, UsageError
from recovery.core.generated import is_generated
from recovery.core.repository import toplevel
from recovery.memory import write
from recovery.memory.projects.identity import project_at
from recovery.operations.docs import cleanup, markdown_files
from recovery.operations.docs.as_record import record_of
from recovery.operations.index.exclusion import is_excluded
from recovery.store import records, tombstones
from recovery.store.record import Record
from recovery.views.results.docs import DocOutcome, DocsReport, Status
from recovery.workspace.sources import is_transcript

CHARS_A_TOKEN = 4


def import_docs(paths: Iterable[str | PathLike[str]], *, dry_run: bool = False, limit: int | None = None) -> DocsReport:
    """Store and index the Markdown at these paths: at most `limit` new or changed docs. No file is touched."""
    if limit is not None and limit < 1:
        raise UsageError(f"The limit is {limit}. Give one of 1 or more.")
    run = _Run(DocsReport(dry_run=dry_run), limit)
    with write.batch(link=not dry_run):
        for path in markdown_files.find(map(Path, paths)):
            run.take(path)
    if run.originals and not dry_run:
        from recovery.search.index.updating import Index

        run.report.cleanup_script = str(cleanup.write_script(run.originals))
        run.report.notes = Index().update(run.ids)[1]
    return run.report


class _Run:
    def __init__(self, report: DocsReport, limit: int | None) -> None:
        self.report, self.limit = report, limit
        self.originals: list[cleanup.Original] = []
        self.ids: set[str] = set()
        self._project_at = cache(project_at)

    def take(self, path: Path) -> None:
        outcome = DocOutcome(path=encodable(str(path)))
        try:
            self._take(path, outcome)
        except ForgottenError:
            outcome.reason = "It was forgotten. `recover forget --list` shows what to allow again."
        except (DocError, StoreError) as error:
            outcome.status, outcome.reason = "failed", str(error)
        self.report.docs.append(outcome)
        self.report.found += 1
        setattr(self.report, outcome.status, getattr(self.report, outcome.status) + 1)

    def _take(self, path: Path, outcome: DocOutcome) -> None:
        content = markdown_files.read(path)
        text = markdown_files.text_of(content)
        if reason := _reason_to_skip(path, text):
            outcome.reason = reason
            return
        root = toplevel(path.parent) or Path.cwd()
        record = record_of(path, text, self._project_at(root))
        outcome.id = record.id
        if record.id in self.ids:
            outcome.reason = "It was just read from another checkout of the project."
            return
        self.ids.add(record.id)
        record = tombstones.in_force().admitted(record)
        assert record.report.doc
        outcome.article_type, outcome.context_type = record.report.doc.article_type, record.report.doc.context_type
        outcome.tokens = len(text) // CHARS_A_TOKEN
        outcome.status = self._store(record)
        if outcome.status != "remaining":
            outcome.kept_because = cleanup.reason_to_keep(path, root, stored_whole=record.turns[0].text == text)
            sha256 = hashlib.sha256(content).hexdigest()
            self.originals.append(cleanup.Original(path, sha256, outcome.kept_because))
            self.report.tokens_stored += outcome.tokens
            self.report.tokens_saved += 0 if outcome.kept_because else outcome.tokens

    def _store(self, record: Record) -> Status:
        stored = records.load(record.id)
        if stored and stored.turns == record.turns:
            return "unchanged"
        if self.report.imported + self.report.updated == self.limit:
            return "remaining"
        if not self.report.dry_run:
            if stored and (old := stored.report.doc) and (new := record.report.doc):
                new.time = max(new.time, old.time)  # another machine's clock may be ahead
                cleanup.withdraw_scripts()
            write.save(record)
        return "updated" if stored else "imported"


def _reason_to_skip(path: Path, text: str) -> str:
    if not path.name.lower().endswith(markdown_files.SUFFIXES):
        return "It is not Markdown."
    if not text.strip():
        return "It is empty."
    if is_generated(text):
        return "It is a page that recover wrote."
    if is_transcript(path.as_posix(), text):
        return "It is a transcript, which `recover index` reads."
    return "Its folder is excluded in the settings." if is_excluded(str(path.parent)) else ""
