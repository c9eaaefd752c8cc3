"""Take recover's hooks and MCP server out of an agent's settings. The store and the nightly job stay."""

import argparse

from recovery.agents.install import edits as install
from recovery.agents.install.entries import AGENTS, agent_name
from recovery.cli.output import DONE, print_json, print_text
from recovery.views.terminal.install import edit_fields, render_edits


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", type=agent_name, choices=AGENTS)
    parser.add_argument("--dry-run", action="store_true", help="show what would change, and change nothing")


def run(arguments: argparse.Namespace) -> int:
    agent = AGENTS[arguments.agent]
    edits = install.plan_uninstall(agent)
    if not arguments.dry_run:
        install.apply(edits)
    if arguments.json:
        print_json({"agent": agent.name, "applied": not arguments.dry_run, "files": edit_fields(edits)})
    elif not edits:
        print_text(f"recover is not installed in {agent.title}.")
    elif arguments.dry_run:
        print_text(f"{render_edits(edits)}\n\nNothing was changed: this was a dry run.")
    else:
        print_text(
            f"{render_edits(edits)}\n\nRemoved from {agent.title}. "
            "Stored sessions stay, and so does a nightly job, until `recover schedule --remove`."
        )
    return DONE
