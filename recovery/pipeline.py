"""The stages, in order: read, inspect, check the workspace, judge, ask a model if one is named, record."""

import re
from pathlib import Path

from extractors import llm
from recovery import transcripts
from recovery.assessment import assess
from recovery.errors import StoreError, UsageError
from recovery.inspection import inspect, with_extraction
from recovery.options import Options
from recovery.report import Report
from recovery.store import records
from recovery.store.records import Record
from recovery.workspace.folder import Workspace


def triage(transcript: Path, options: Options) -> Report:
    record = inspect(transcripts.read(transcript, options.session))
    workspace = Workspace.locate(options.workspace, record.report.session.cwd)
    return assess(record, workspace, options.threshold).report


def recover(transcript_or_id: Path, options: Options) -> Record:
    model = _open_model(options)
    record = _with_stored(_open(transcript_or_id, options))
    workspace = Workspace.locate(options.workspace, *record.report.folders)
    record = assess(record, workspace, options.threshold)
    if model and (record.report.verdict != "discard" or options.force):
        extraction = llm.extract(record.turns, model, max(options.window or llm.WINDOW_CHARS, 500))
        record = assess(with_extraction(record, extraction), workspace, options.threshold)
    return _saved(record)


def _open(transcript_or_id: Path, options: Options) -> Record:
    if transcript_or_id.exists() or not re.fullmatch(r"[\w-]{4,}", str(transcript_or_id)):
        return inspect(transcripts.read(transcript_or_id, options.session))
    stored, _ = records.find(str(transcript_or_id))
    info = stored.report.session
    if Path(info.transcript).is_file():
        return inspect(transcripts.read(Path(info.transcript), info.native_id))
    return stored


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
