"""What happens to a session, stage by stage. The command, the API, the index's workers and the MCP tools all run this.

    read ─► redact ─► inspect ─► recall ─► check ─► verdict ─┬─ discard ───────────────────────┬─► record ─► link ─► index
            (offline, fast, free)                            └─ else, if one is named: model ──┘

`stages.read` does the first three, and gives the `Opened` session that each function here starts from.
"""

from dataclasses import replace

from recovery.core.options import Options
from recovery.stages.check import Locate, check, check_against
from recovery.stages.link.linking import link
from recovery.stages.model.stage import ModelStage, Plan
from recovery.stages.read import Opened
from recovery.stages.recall import recall
from recovery.stages.record import Recorded, record
from recovery.stages.verdict import Judged, verdict
from recovery.stages.write_back.writing import Target, write_back
from recovery.store.report import Report
from recovery.workspace.folder import Workspace


def run(
    opened: Opened, options: Options, model: ModelStage | None = None, locate: Locate = Workspace.locate
) -> Recorded:
    """Judge a session, have the `model` read it if anything is at risk, and record it."""
    target = None if options.write_back is None else Target.named(options.write_back)  # refused before any work
    judged = judge(opened, options, locate)
    if model and is_worth_reading(judged, model, options):
        judged = read_closely(judged, model, options)
    recorded = record(judged)
    if target:
        recorded = replace(recorded, report=write_back(recorded.report, judged.checked, target, options.threshold))
    return recorded


def judge(opened: Opened, options: Options, locate: Locate = Workspace.locate) -> Judged:
    """The offline stages. They write nothing."""
    known = recall(opened)
    checked = check(known, options.workspace, locate)
    return verdict(checked, options.threshold)


def is_worth_reading(judged: Judged, model: ModelStage, options: Options) -> bool:
    """Not if nothing is at risk, or a model has read all of it; unless the user insists."""
    return (judged.at_risk or options.force) and model.has_work(
        judged.checked.record, judged.checked.workspace, options
    )


def read_closely(judged: Judged, model: ModelStage, options: Options) -> Judged:
    """A model's items, grounded by their quotes, in place of the offline ones."""
    workspace = judged.checked.workspace
    read = model.read(judged.checked.record, workspace)
    checked = check_against(read, workspace, just_judged=True)
    return verdict(checked, options.threshold)


def linked(report: Report, model: ModelStage) -> Report:
    """Have the `model` hold a recorded session's new points against the project's others. A backlog is linked as a whole."""
    if not report.project or report.forgotten or report.extractor == "offline" or not report.complete:
        return report
    problems = link(report.project.key, model, [report.session.id]).problems
    return report.model_copy(update={"problems": problems, "complete": not problems})


def index(session: str) -> list[str]:
    """Make a recorded session searchable, and return notes for the user. Left out, the next search does it.

    It comes after the report is shown, since it loads LanceDB and may download the embedding model.
    """
    from recovery.search.index.updating import Index

    try:
        return Index().update({session})[1]
    except Exception as error:  # the report is out and the record is saved
        return [f"Not indexed: {error}"]


def recover(opened: Opened, options: Options, stage: ModelStage | None = None) -> Report:
    """`run`, and then `linked`. Pass one `stage` for many sessions, and they share its budget."""
    model = stage or ModelStage.open(options)
    report = run(opened, options, model).report
    return opened.noted(linked(report, model) if model else report)


def triage(opened: Opened, options: Options) -> Report:
    """`judge`, for its report. A model's stored reading counts, as it does for `recover`."""
    return opened.noted(judge(opened, options).report)


def dry_run(opened: Opened, options: Options, stage: ModelStage) -> Plan | None:
    """What `recover` would send; None for a discard. Sends and stores nothing."""
    judged = judge(opened, options)
    if is_worth_reading(judged, stage, options):
        return stage.plan(judged.checked.record, judged.checked.workspace)
    return Plan() if judged.at_risk else None
