"""Give a model the sessions that are worth recovering, best first, until the run's budget is spent."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from extractors.llm.budget import Budget
from extractors.llm.model import Model, ModelUnavailableError, PendingError, Reply, Request
from extractors.llm.prices import Price
from recovery import pipeline
from recovery.core.errors import RecoverError, StoreError, TranscriptError
from recovery.core.options import Options
from recovery.core.text import plural
from recovery.memory.corrections import corrected
from recovery.operations.index.exclusion import is_excluded
from recovery.stages.model.stage import ModelStage, default_budget
from recovery.stages.pieces import set_apart
from recovery.stages.read import Opened, open_session
from recovery.store import records
from recovery.transcripts import read_all
from recovery.views.results.index import Summary
from recovery.workspace.risk import risk


class RunBudget(Budget):
    """Remembers a refusal that every later request would meet too: the cap, a bad key, a spent quota."""

    refusal = ""

    def ask(self, model: Model, request: Request, price: Price | None) -> Reply:
        try:
            return super().ask(model, request, price)
        except ModelUnavailableError as error:
            self.refusal = str(error)
            raise


def open_stage(options: Options, max_cost: float | None = None, max_tokens: int | None = None) -> ModelStage | None:
    caps = default_budget(max_cost, max_tokens)
    return ModelStage.open(options, RunBudget(caps.max_cost, caps.max_tokens))


def read_best(transcripts: Mapping[str, str], options: Options, stage: ModelStage, summary: Summary) -> None:
    """`transcripts` gives each session's file."""
    queue = _best_first(transcripts, options.threshold)
    for done, session in enumerate(queue):
        path = transcripts[session]
        try:
            report = pipeline.recover(_open(Path(path), session), options, stage)
        except PendingError as pending:
            summary.waiting += pending.requests
            continue
        except RecoverError as error:
            summary.problem(path, error)
            continue
        summary.read_by_model += report.complete and report.extractor != "offline"
        for problem in report.problems:
            summary.problem(path, problem)
        if isinstance(stage.budget, RunBudget) and stage.budget.refusal:
            summary.notes.append(f"The model has yet to read {plural(len(queue) - done, 'session')}.")
            return


def _open(path: Path, wanted: str) -> Opened:
    for session in map(set_apart, read_all(path)):
        if session.id == wanted:
            return open_session(session)
    raise TranscriptError(f"{path} no longer holds the session {wanted}. Run `recover index` again.")


def _best_first(transcripts: Mapping[str, str], threshold: float) -> list[str]:
    worth = {}
    for session in transcripts:
        with suppress(StoreError):  # indexing it reports this
            record = records.load(session)
            if record and (record.report.extractor == "offline" or record.model_read_to):
                report = corrected(record, None, threshold).report
                if report.verdict != "discard" and not is_excluded(*report.folders):
                    worth[session] = report.verdict == "recover", risk(report.items)
    return sorted(worth, key=worth.__getitem__, reverse=True)
