"""Find your agents, choose who reads sessions, install into the agents, and index. It can be run again.

With --yes, what no flag answers keeps its setting: only --model, --as-you-go and --read-nightly agree to spending."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from extractors.llm import open_model
from recovery.agents.setup import steps
from recovery.agents.setup.finding import survey
from recovery.cli import flags, prompts
from recovery.cli.command import command
from recovery.cli.output import DONE, FAILED, print_json, print_text, style
from recovery.cli.progress import progress_bar
from recovery.cli.unfinished import finish_earlier_forget
from recovery.core.config import load_config
from recovery.core.errors import UsageError
from recovery.views.results.setup import Choices, Machine, Reader
from recovery.views.terminal.setup import describe_reader, next_steps, render_machine, render_outcome

MODELS_A_SERVER = 5


@command(__doc__, uses_store=False)
@click.option("--yes", is_flag=True, help="ask nothing: install, index and add the nightly job, all without a model")
@click.option("--model", metavar="M", help="who reads: agent (your own, when asked), offline, or as for `recover`")
@click.option("--base-url", metavar="URL", help="that model's server")
@click.option("--as-you-go/--no-as-you-go", default=None, help="have agents record their own sessions at a pause")
@click.option("--install/--no-install", default=None, help="add recover to the agents that were found")
@click.option("--index/--no-index", default=True, help="store and index earlier sessions, offline")
@click.option("--nightly/--no-nightly", default=None, help="add the nightly job, or replace it")
@click.option("--read-nightly/--no-read-nightly", default=None, help="have that job read with the key or the server")
@click.option("--dry-run", is_flag=True, help="ask nothing, show what --yes would do, and change nothing")
def run(
    yes: bool, model: str | None, base_url: str | None, index: bool, dry_run: bool, as_json: bool, **given: bool | None
) -> int:
    asking = not (yes or dry_run)
    if asking and (as_json or not prompts.person_is_here()):
        raise UsageError("Nobody can be asked here. Add --yes to set up without questions, or --dry-run to look first.")
    flags.at_most_one({"--no-nightly": given["nightly"] is False, "--read-nightly": bool(given["read_nightly"])})
    named, current = _named_reader(model, base_url), steps.current_reader()
    machine = survey(Path.cwd())
    if not as_json:
        print_text(render_machine(machine, style()))
    reader = named or (_ask_reader(machine, current) if asking else current)
    choices = _choose(machine, reader, given, index=index, asking=asking)
    if dry_run:
        outcome = steps.rehearse(choices)
    else:
        finish_earlier_forget()
        with progress_bar() as progress:
            outcome = steps.carry_out(choices, machine, progress)
    if as_json:
        about = {"applied": not dry_run, "found": asdict(machine), "choices": asdict(choices)}
        print_json(about | asdict(outcome) | {"next": [] if dry_run else next_steps(outcome)})
    else:
        print_text(render_outcome(choices, outcome, style(), applied=not dry_run))
    return FAILED if outcome.problems else DONE


def _named_reader(model: str | None, base_url: str | None) -> Reader | None:
    if model in (None, steps.OWN_AGENT.model, steps.NOBODY.model):
        if base_url:
            raise UsageError("--base-url needs that server's model. Add --model openai:NAME.")
        return Reader(model) if model else None
    config = load_config()
    reader = Reader(str(model), base_url or (config.base_url if model == config.model else None))
    try:
        open_model(reader.model, reader.base_url)
    except ValueError as error:
        raise UsageError(str(error)) from error
    return reader


def _ask_reader(machine: Machine, current: Reader) -> Reader:
    local = [Reader(f"openai:{name}", at.base_url) for at in machine.servers for name in at.models[:MODELS_A_SERVER]]
    readers = list(dict.fromkeys([current, steps.OWN_AGENT, *map(Reader, machine.keys), *local, steps.NOBODY]))
    print("\nA reader turns a session into decisions with reasons. It gets the redacted conversation.", file=sys.stderr)
    for number, reader in enumerate(readers, 1):
        print(f"  {number}  {describe_reader(reader)}", file=sys.stderr)
    if not (picked := prompts.pick_number("Who should read?", len(readers))):
        raise UsageError("No answer was given, so nothing was changed. Run `recover setup` again.")
    return readers[picked - 1]


def _choose(machine: Machine, reader: Reader, given: dict[str, bool | None], *, index: bool, asking: bool) -> Choices:
    """A flag answers first, then the person, then the default."""

    def answer(flag: str, question: str, *, default: bool, applies: bool) -> bool:
        if (value := given[flag]) is not None:
            return value
        return prompts.confirm(question, default=default) if asking and applies else default

    if given["read_nightly"] and not reader.may_run_unattended:
        raise UsageError("--read-nightly needs a key or a local server. Add --model anthropic, openai or openai:NAME.")
    hosts = [agent for agent in machine.agents if agent.name]
    as_you_go = answer(
        "as_you_go",
        "Have your agent record its own session at natural pauses? It uses some of your plan.",
        default=load_config().as_you_go,
        applies=bool(hosts),
    )
    titles = ", ".join(agent.title for agent in hosts)
    install = answer("install", f"Add recover to the settings of {titles}?", default=True, applies=bool(hosts))
    nightly = bool(given["read_nightly"]) or answer(
        "nightly",
        "Replace the nightly job?" if machine.has_nightly_job else "Index new sessions every night?",
        default=machine.can_schedule and not machine.has_nightly_job,
        applies=machine.can_schedule,
    )
    billed = "" if reader.base_url else " It is billed to your key."
    read_nightly = nightly and answer(
        "read_nightly",
        f"Have {reader.model} read every project's unread sessions in that job?{billed}",
        default=False,
        applies=reader.may_run_unattended,
    )
    return Choices(reader, as_you_go, [agent.name for agent in hosts if install], index, nightly, read_nightly)
