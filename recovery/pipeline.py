"""The stages after a session is opened: check the workspace, judge, ask a model if one is named, record."""

from extractors.schema import Item
from recovery.core.errors import ForgottenError, StoreError
from recovery.core.options import Options
from recovery.memory.corrections import corrected
from recovery.operations.opening import Opened
from recovery.stages.check import assess
from recovery.stages.model.answers import forget_answers
from recovery.stages.model.stage import ModelStage, Plan
from recovery.stages.write_back.writing import Target, write_back
from recovery.store import records, tombstones
from recovery.store.records import Record
from recovery.store.report import Report
from recovery.workspace.folder import Workspace


def triage(opened: Opened, options: Options) -> Report:
    """Writes nothing. A model's stored reading counts, as it does for `recover`."""
    if _was_read_by_model(opened.record.id):
        record, workspace = _assessed(opened, options)
    else:
        workspace = Workspace.locate(options.workspace, opened.record.report.session.cwd, opened.folder)
        record = assess(opened.record, workspace, options.threshold)
    return _noted(corrected(record, workspace, options.threshold), opened)


def recover(opened: Opened, options: Options, stage: ModelStage | None = None) -> Report:
    """Pass one `stage` for many sessions, and they share its budget. By default it is made from `options`."""
    stage = stage or ModelStage.open(options)
    target = None if options.write_back is None else Target.named(options.write_back)
    record, workspace = _assessed(opened, options)
    if stage and _worth_reading(record, workspace, options):
        record = assess(stage.read(record, workspace), workspace, options.threshold, just_judged=True)
    report = _noted(corrected(_saved(record), workspace, options.threshold), opened)
    return write_back(report, target, workspace, lambda: _rechecked(record, workspace, options)) if target else report


def dry_run(opened: Opened, options: Options, stage: ModelStage) -> Plan | None:
    """What `recover` would send; None for a discard. Sends and stores nothing."""
    record, workspace = _assessed(opened, options)
    return stage.plan(record, workspace) if _worth_reading(record, workspace, options) else None


def _assessed(opened: Opened, options: Options) -> tuple[Record, Workspace | None]:
    record = _with_stored(opened.record)
    workspace = Workspace.locate(options.workspace, *record.report.folders, opened.folder)
    return assess(record, workspace, options.threshold), workspace


def _was_read_by_model(session: str) -> bool:
    try:
        stored = records.load_report(session)
    except StoreError:
        return False  # `doctor` names a damaged record
    return stored is not None and stored.extractor != "offline"


def _worth_reading(record: Record, workspace: Workspace | None, options: Options) -> bool:
    return options.force or corrected(record, workspace, options.threshold).report.verdict != "discard"


def _rechecked(record: Record, workspace: Workspace | None, options: Options) -> list[Item]:
    """Bring the stored record level with a workspace that was just written to."""
    workspace = workspace and Workspace(workspace.root)
    record = assess(record, workspace, options.threshold)
    return corrected(_saved(record), workspace, options.threshold).report.items


def _noted(record: Record, opened: Opened) -> Report:
    return record.report.model_copy(update={"notes": opened.notes + record.report.notes})


def _with_stored(record: Record) -> Record:
    try:
        record = tombstones.in_force().erased(record)  # before a model can be sent it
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
    except ForgottenError as error:
        forget_answers(record.id)
        record.report.notes.append(str(error))
        record.report.forgotten = True
    except StoreError as error:
        record.report.problems.append(f"Not saved: {error}")
        record.report.complete = False
        if record.report.verdict == "discard":
            record.report.verdict = "unsure"
    return record
