"""Give a model the sessions that are worth recovering, best first, until the run's budget is spent."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from extractors.llm.model import ModelError, PendingError, Request
from extractors.llm.providers.hosted import HostedModel
from recovery import pipeline
from recovery.core.config import load_config
from recovery.core.errors import RecoverError, StoreError, TranscriptError, UsageError
from recovery.core.options import Options
from recovery.core.text import plural
from recovery.memory.corrections import corrected
from recovery.memory.lookup import projects_of
from recovery.memory.spending import MonthlyAccount
from recovery.memory.standing import standing
from recovery.operations.index.batch_results import SentBatches
from recovery.operations.index.budgets import BatchBudget, RunBudget
from recovery.operations.index.exclusion import is_excluded
from recovery.stages.link.linking import link
from recovery.stages.model.stage import ModelStage, default_budget
from recovery.stages.pieces import set_apart
from recovery.stages.read import Opened, open_session
from recovery.store import records
from recovery.transcripts import read_all
from recovery.views.results.index import Summary
from recovery.workspace.risk import risk


def open_stage(
    options: Options, max_cost: float | None = None, max_tokens: int | None = None, *, batch: bool = False
) -> ModelStage | None:
    caps = default_budget(max_cost, max_tokens)
    stage = ModelStage.open(options, (BatchBudget if batch else RunBudget)(caps.max_cost, caps.max_tokens))
    if batch and not (stage and isinstance(stage.model, HostedModel)):
        raise UsageError(
            "Only the APIs of Anthropic and OpenAI take batches. Use --batch with --model anthropic or openai."
        )
    return stage


def read_best(transcripts: Mapping[str, str], options: Options, stage: ModelStage, summary: Summary) -> None:
    """`transcripts` gives each session's file."""
    queue = {session: transcripts[session] for session in _best_first(transcripts, options.threshold)}
    if isinstance(stage.budget, BatchBudget) and isinstance(stage.model, HostedModel):
        try:
            stage.budget.begin(stage.model, stage.price, MonthlyAccount(load_config().max_monthly_cost))
        except ModelError as error:
            summary.problem(stage.model.spec, f"{stage.model.spec}: {error}")
        else:
            _read_in_batches(queue, options, stage, stage.budget, summary, transcripts)
        return
    if isinstance(stage.model, HostedModel):
        sent = queue.keys() & {
            session for batch in SentBatches(stage.model).open if batch.accepted for session in batch.sessions
        }
        queue = {session: path for session, path in queue.items() if session not in sent}
        if sent:
            summary.notes.append(
                f"{plural(len(sent), 'session')} left to a batch that is paid for. Add --batch to collect it."
            )
    for done, (session, path) in enumerate(queue.items()):
        summary.waiting += _read(session, path, options, stage, summary)
        if isinstance(stage.budget, RunBudget) and stage.budget.refusal:
            summary.notes.append(f"The model has yet to read {plural(len(queue) - done, 'session')}.")
            return
    if not summary.waiting:
        summary.waiting += [request for requests in _link(transcripts, stage, summary).values() for request in requests]


def _read_in_batches(
    queue: Mapping[str, str],
    options: Options,
    stage: ModelStage,
    budget: BatchBudget,
    summary: Summary,
    met: Collection[str],
) -> None:
    pending = {}
    for session, path in queue.items():
        if not budget.refusal or budget.has_sent(session):  # past the cap, answers are still collected
            pending[session] = _read(session, path, options, stage, summary)
    if not any(pending.values()):
        pending = _link(met, stage, summary)
    problems = budget.sent.problems
    try:
        budget.send()
    except ModelError as error:
        problems.append(str(error))
    for session in filter(budget.is_waiting, pending):
        summary.waiting += list(filter(budget.is_on_its_way, pending[session])) or pending[session]
    if budget.refusal and summary.waiting:
        summary.notes.append(f"The rest is left for a later run: {budget.refusal}")
    elif budget.refusal:
        problems.append(budget.refusal)
    for problem in problems:
        summary.problem(stage.model.spec, f"{stage.model.spec}: {problem}")


def _link(sessions: Collection[str], stage: ModelStage, summary: Summary) -> dict[str, list[Request]]:
    """Link these sessions' projects, once all of them are read: a backlog of any size then takes one more round.

    Returns the requests that have no answer yet, by project.
    """
    pending = {}
    for project in projects_of(sessions):
        if isinstance(stage.budget, BatchBudget):
            stage.budget.turn_to(project, len(standing(project).every_position(repository=False)))
        try:
            linked = link(project, stage)
        except PendingError as waiting:
            pending[project] = waiting.requests
            continue
        summary.links += linked.links
        for problem in linked.problems:
            summary.problem(stage.model.spec, problem)
    return pending


def _read(session: str, path: str, options: Options, stage: ModelStage, summary: Summary) -> list[Request]:
    """Returns the requests that have no answer yet."""
    try:
        opened = _open(Path(path), session)
        if isinstance(stage.budget, BatchBudget):
            stage.budget.turn_to(session, len(opened.record.turns))
        report = pipeline.run(opened, replace(options, again=False), stage).report
    except PendingError as pending:
        return pending.requests
    except RecoverError as error:
        summary.problem(path, error)
        return []
    summary.read_by_model += report.complete and report.extractor != "offline"
    for problem in report.problems:
        summary.problem(path, problem)
    return []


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
