"""After the instant report, offer a person the reading by their own agent."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from extractors.llm.budget import Budget
from recovery import pipeline
from recovery.cli import prompts
from recovery.cli.output import print_text, style, warn
from recovery.cli.requests import Meter
from recovery.core import labels
from recovery.core.agent_programs import AgentProgram, installed_programs
from recovery.core.config import Config, change_settings, load_config
from recovery.core.errors import RecoverError
from recovery.core.options import Options
from recovery.stages.model.stage import ModelStage
from recovery.stages.read import Opened
from recovery.store.report import Report
from recovery.views.terminal.report import render_report
from recovery.views.terminal.spending import render_offer

_ANSWERS = {"y": "yes", "n": "no", "a": "always", "v": "never"}


def offer_reading(opened: Opened, report: Report, options: Options, budget: Budget) -> bool:
    """Ask, read, and print the finished report. False if a reading was tried and failed."""
    config, own = load_config(), report.session.agent
    if config.reading == "never" or report.verdict == "discard" or report.forgotten or not prompts.person_is_here():
        return True
    if not (agent := _reader(own, config)):
        return True
    options = replace(options, model=agent.model, base_url=None, again=False)
    stage = ModelStage.open(options, budget)
    plan = stage and pipeline.dry_run(opened, options, stage)
    if not (stage and plan and plan.requests):
        return True
    # An "always" never sends a session to a vendor that neither has it already nor was named in the question.
    agreed = config.reading == "always" and (agent.title == own or agent.model == config.reader)
    print(f"\n{render_offer(agent.title, own, plan.estimate, asking=not agreed)}", file=sys.stderr)
    return _read(opened, report, options, stage) if agreed or _ask(agent, own) else True


def _reader(own: str, config: Config) -> AgentProgram | None:
    return min(installed_programs(), key=lambda each: (each.title != own, each.model != config.reader), default=None)


def _ask(agent: AgentProgram, own: str) -> bool:
    answer = prompts.pick_word("[y]es  [n]o  [a]lways  ne[v]er", _ANSWERS, "no")
    if answer in ("always", "never"):
        other = {"reader": agent.model} if answer == "always" and agent.title != own else {}
        try:
            warn(f'To be asked again, set reading = "ask" in {change_settings(reading=answer, **other)}.')
        except RecoverError as error:
            warn(f"The answer holds for this once only. {error}")
    return answer in ("yes", "always")


def _read(opened: Opened, before: Report, options: Options, stage: ModelStage) -> bool:
    again = f"Answers so far are kept. To go on: recover {labels.short(before.session.id)} --model {options.model}"
    try:
        with _progress(stage.budget):
            report = pipeline.recover(opened, options, stage)
    except KeyboardInterrupt:
        warn(f"Stopped. The report above is saved. {again}")
        raise
    finally:
        Meter(stage).tell_spend()
    failures = [problem for problem in report.problems if problem not in before.problems]
    if failures and report.extractor == before.extractor:
        pipeline.recover(opened, replace(options, model="offline"))  # the failure is no part of the session's record
        for failure in failures:
            warn(failure)
        warn(f"The reading failed. The report above is saved. {again}")
    else:
        print_text(f"\n{render_report(report, style())}")
    return not failures


@contextmanager
def _progress(budget: Budget) -> Iterator[None]:
    """A request takes up to minutes, so a clock shows that the command is alive."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    print("Reading. Ctrl-C stops it.", file=sys.stderr)
    console = Console(stderr=True)
    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("requests answered: {task.fields[of].spent.requests}")
    with Progress(*columns, console=console, transient=True, disable=not console.is_interactive) as progress:
        progress.add_task("", total=None, of=budget)
        yield
