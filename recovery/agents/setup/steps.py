"""Carry out the choices. A step that fails is reported, and the others still run."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import recovery
from recovery.agents.install import edits
from recovery.agents.install.entries import AGENTS, GUARDS, Agent
from recovery.agents.schedule.job import program
from recovery.agents.setup.finding import project_facts
from recovery.core.config import change_settings, config_path, load_config
from recovery.core.errors import RecoverError
from recovery.core.text import plural
from recovery.views.results.setup import Choices, Machine, Outcome, Reader

OWN_AGENT, NOBODY = Reader("agent"), Reader("offline")


def current_reader() -> Reader:
    config = load_config()
    if config.model != "offline":
        return Reader(config.model, config.base_url)
    return NOBODY if config.reading == "never" else OWN_AGENT


def rehearse(choices: Choices) -> Outcome:
    """What `carry_out` would do."""
    outcome = Outcome()
    if changed := _changed_settings(choices):
        outcome.done.append(f"Change {', '.join(changed)} in {config_path()}.")
    for agent in (AGENTS[name] for name in choices.install):
        with _step(outcome):
            paths = [str(edit.path) for edit in edits.plan_install(agent, guards=_has_guards(agent))]
            outcome.done.append(f"Install in {agent.title}: {', '.join(paths) or 'up to date'}.")
    if choices.index:
        outcome.done.append("Store and index every session, offline.")
    if choices.nightly:
        outcome.done.append(f"Add the nightly job: recover {' '.join(_schedule_words(choices))}")
    return outcome


def carry_out(choices: Choices, machine: Machine, progress: Callable[[str, int, int | None], None]) -> Outcome:
    outcome = Outcome()
    if changed := _changed_settings(choices):  # first, since what is installed depends on them
        outcome.done.append(f"Changed {', '.join(changed)} in {change_settings(**changed)}.")
    for name in choices.install:
        with _step(outcome):
            _install(AGENTS[name], outcome)
    if choices.index:
        with _step(outcome):
            summary = recovery.index(progress=progress)
            outcome.done.append(f"Indexed {plural(summary.indexed, 'transcript')} offline, of {summary.found} found.")
            outcome.done += summary.notes
            outcome.problems += [f"{problem['path']}: {problem['reason']}" for problem in summary.problems]
    if choices.nightly:
        _schedule(choices, outcome)
    elif machine.has_nightly_job:
        outcome.done.append("The nightly job was left as it is.")
        outcome.undo.append("recover schedule --remove")
    if choices.reader != OWN_AGENT or choices.as_you_go:
        outcome.undo.append("recover setup --yes --model agent --no-as-you-go --no-install --no-index --no-nightly")
    with _step(outcome):
        outcome.project = project_facts(Path.cwd())
    return outcome


@contextmanager
def _step(outcome: Outcome) -> Iterator[None]:
    try:
        yield
    except RecoverError as error:
        outcome.problems.append(str(error))


def _changed_settings(choices: Choices) -> dict[str, str | bool | None]:
    config, reader = load_config(), choices.reader
    wanted: dict[str, str | bool | None] = {"as_you_go": choices.as_you_go}
    if reader != current_reader():
        wanted |= {"model": None if reader in (OWN_AGENT, NOBODY) else reader.model, "base_url": reader.base_url}
        wanted["reading"] = "never" if reader == NOBODY else "ask"
    now = config._asdict() | {"model": None if config.model == "offline" else config.model}
    return {key: value for key, value in wanted.items() if value != now[key]}


def _has_guards(agent: Agent) -> bool:
    events = edits.installed(agent).events
    return any(hook.event in events for name, hook in agent.hooks.items() if name in GUARDS)


def _install(agent: Agent, outcome: Outcome) -> None:
    planned = edits.plan_install(agent, guards=_has_guards(agent))
    edits.apply(planned)
    said = f"Installed in {agent.title}, from its next session. {agent.note}"
    outcome.done.append(said.strip() if planned else f"Already installed in {agent.title}.")
    outcome.installed.append(agent.title)
    outcome.undo.append(f"recover uninstall {agent.name}")


def _schedule_words(choices: Choices) -> list[str]:
    reader = choices.reader
    reading = ["--model", reader.model, *(["--base-url", reader.base_url] if reader.base_url else [])]
    return ["schedule", "--install", *(reading if choices.read_nightly else [])]


def _schedule(choices: Choices, outcome: Outcome) -> None:
    """Through the command, which has the checks and the advice for each scheduler."""
    command = [*program(), *_schedule_words(choices)]
    ran = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    said = [line.removeprefix("recover: ") for line in (ran.stdout + ran.stderr).splitlines() if line]
    if ran.returncode:
        outcome.problems.append(" ".join(["The nightly job was not added.", *said]))
    else:
        outcome.done += [line.partition(" To undo: ")[0] for line in said]
        outcome.undo.append("recover schedule --remove")
