"""The stages after a session is opened: check the workspace, judge, ask a model if one is named, record."""

from extractors import llm
from recovery.assessment import assess
from recovery.errors import StoreError, UsageError
from recovery.model_stage import read_closely
from recovery.opening import Opened
from recovery.options import Options
from recovery.report import Report
from recovery.store import records
from recovery.store.records import Record
from recovery.workspace.folder import Workspace


def triage(opened: Opened, options: Options) -> Report:
    workspace = Workspace.locate(options.workspace, opened.record.report.session.cwd, opened.folder)
    return _noted(assess(opened.record, workspace, options.threshold), opened)


def recover(opened: Opened, options: Options) -> Report:
    model = _open_model(options)
    record = _with_stored(opened.record)
    workspace = Workspace.locate(options.workspace, *record.report.folders, opened.folder)
    record = assess(record, workspace, options.threshold)
    if model and (record.report.verdict != "discard" or options.force):
        record = read_closely(record, workspace, model, options)
    return _noted(_saved(record), opened)


def _noted(record: Record, opened: Opened) -> Report:
    return record.report.model_copy(update={"notes": opened.notes + record.report.notes})


def _open_model(options: Options) -> llm.Model | None:
    if options.model == "offline":
        return None
    try:
        return llm.open_model(options.model, options.base_url)
    except ValueError as error:
        raise UsageError(str(error)) from error


def _with_stored(record: Record) -> Record:
    try:
        stored = records.load(record.id)
    except StoreError:
        return record  # saving meets the same trouble, and reports it
    if stored:
        record.report.project = stored.report.project
    return records.merge(stored, record)


def _saved(record: Record) -> Record:
    """A broken store must not cost the user the report."""
    try:
        records.save(record)
    except StoreError as error:
        record.report.problems.append(f"Not saved: {error}")
        record.report.complete = False
        if record.report.verdict == "discard":
            record.report.verdict = "unsure"
    return record
