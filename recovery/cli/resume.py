"""Store the session that just died, and go on with its work in a new session of your agent.

The agent gets the handoff as a private file in the store. Nothing is written into the repository."""

from pathlib import Path

import click

import recovery
from recovery.agents.resume.preparing import prepare, store
from recovery.cli import flags, prompts
from recovery.cli.choice import choose
from recovery.cli.command import command
from recovery.cli.output import DONE, FAILED, print_json, print_text, warn
from recovery.core import labels
from recovery.core.agent_programs import RESUMABLE
from recovery.core.options import Options
from recovery.core.text import printable
from recovery.views.markdown.handoff import BUDGET


@command(__doc__)
@click.argument(
    "transcript",
    type=flags.PATH,
    required=False,
    help="a file, or a session's id (default: this project's session that most likely just died)",
)
@click.option(
    "--with",
    "agent",
    type=click.Choice(list(RESUMABLE), case_sensitive=False),
    metavar="AGENT",
    help=f"{', '.join(RESUMABLE)} (default: the session's own)",
)
@click.option("--session", metavar="ID", help="which one, in a file of several (default: the latest)")
@click.option("--workspace", type=flags.FOLDER, metavar="DIR", help="the folder to go on in (default: the session's)")
@click.option(
    "--budget",
    type=flags.COUNT,
    default=BUDGET,
    metavar="TOKENS",
    help=f"the handoff's size, at four characters a token (default: {BUDGET})",
)
@click.option("--for", "goal", default="", metavar="GOAL", help="the next goal: the handoff prefers what bears on it")
@click.option("--dry-run", is_flag=True, help="write the handoff and print the command; start nothing, as with --json")
def run(
    transcript: Path | None,
    agent: str | None,
    session: str | None,
    workspace: Path | None,
    budget: int,
    goal: str,
    dry_run: bool,
    as_json: bool,
) -> int:
    options = Options(workspace=workspace, session=session)
    named = transcript or session or choose(recovery.find_crashed(options, warn), ask=not as_json)
    record = store(recovery.find_session(named, options), options, warn)
    launch = prepare(record, agent, workspace, budget, goal)
    if as_json:
        print_json(
            {
                "session": record.id,
                "agent": launch.agent,
                "folder": str(launch.folder),
                "command": launch.command,
                "environment": launch.environment,
                "handoff": str(launch.handoff),
            }
        )
    elif dry_run:
        print_text(printable(launch.shell_line))
    elif not prompts.person_is_here():
        print_text(printable(launch.shell_line))
        warn(f"Nothing was started: that takes a terminal, outside any agent. The handoff is in {launch.handoff}")
        return FAILED
    else:
        warn(f"Going on from session {labels.short(record.id)} in {RESUMABLE[launch.agent]}, in {launch.folder}")
        return launch.start()
    return DONE if record.report.complete else FAILED
