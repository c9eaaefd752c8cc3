"""Take recover's hooks, MCP server and skill out of an agent's settings. The store and the nightly job stay."""

import click

from recovery.agents.install.edits import apply, plan_uninstall
from recovery.agents.install.entries import AGENTS, agent_name
from recovery.cli import flags
from recovery.cli.command import command
from recovery.cli.output import DONE, print_json, print_text
from recovery.views.terminal.install import edit_fields, render_uninstall


@command(__doc__)
@click.argument("name", type=flags.LooseChoice(AGENTS, agent_name), metavar="AGENT", help=", ".join(AGENTS))
@click.option("--dry-run", is_flag=True, help="show what would change, and change nothing")
def run(name: str, dry_run: bool, as_json: bool) -> int:
    agent = AGENTS[name]
    edits = plan_uninstall(agent)
    if not dry_run:
        apply(edits)
    if as_json:
        print_json({"agent": agent.name, "applied": not dry_run, "files": edit_fields(edits)})
    else:
        print_text(render_uninstall(agent.title, edits, applied=not dry_run))
    return DONE
