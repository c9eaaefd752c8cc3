"""Add recover's hooks, MCP server and skill to an agent's settings. For any other agent, print what to add."""

import subprocess

import click

from recovery.agents.install.edits import apply, plan_install
from recovery.agents.install.entries import AGENTS, INSTRUCTIONS, SERVER_NAME, agent_name, server_entry
from recovery.agents.schedule.job import program
from recovery.cli import prompts
from recovery.cli.command import command
from recovery.cli.output import DONE, FAILED, print_json, print_text
from recovery.views.terminal.install import edit_fields, render_edits, render_manual_steps

_OFFERS = {"index": "Index your earlier sessions", "schedule --install": "Index new sessions every night"}


@command(__doc__)
@click.argument(
    "name",
    metavar="AGENT",
    shell_complete=click.Choice(AGENTS).shell_complete,
    help=f"{', '.join(AGENTS)}, or any other name",
)
@click.option("--guards", is_flag=True, help="also recall dead ends and constraints at prompts and edits")
@click.option("--dry-run", is_flag=True, help="show what would change, and change nothing")
@click.option("--yes", is_flag=True, help="also index earlier sessions and add the nightly job, unasked")
def run(name: str, guards: bool, dry_run: bool, yes: bool, as_json: bool) -> int:
    if not (agent := AGENTS.get(agent_name(name))):
        return _explain(agent_name(name), as_json=as_json)
    edits = plan_install(agent, guards=guards)

    def say(text: str) -> None:
        if not as_json:
            print(text, flush=True)

    if edits:
        say(render_edits(edits) + "\n")
    if dry_run:
        say("Nothing was changed: this was a dry run." if edits else f"Already installed in {agent.title}.")
        statuses: dict[str, int | None] = {}
    else:
        apply(edits)
        said = (
            f"Installed in {agent.title}, from its next session." if edits else f"Already installed in {agent.title}."
        )
        say(f"{said} To undo: recover uninstall {agent.name}\n{agent.note}".rstrip())
        ask = bool(edits) and not as_json and prompts.can_ask()
        statuses = {words: _offer(words, ask=ask, yes=yes) for words in _OFFERS}
    left = [words for words, status in statuses.items() if status != DONE]
    if left:
        say("\nNext\n" + "\n".join(f"  recover {words:<21}{_OFFERS[words].lower()}" for words in left))
    if as_json:
        about = {"agent": agent.name, "applied": not dry_run, "files": edit_fields(edits), "note": agent.note}
        print_json(about | {"next": [f"recover {words}" for words in left]})
    return FAILED if any(statuses.values()) else DONE


def _offer(words: str, *, ask: bool, yes: bool) -> int | None:
    """The command's exit status, or None if it was not wanted."""
    if ask and not yes:
        yes = prompts.confirm(f"{_OFFERS[words]} (recover {words})?")
    # Its output goes to stderr, which leaves stdout to our own result.
    return subprocess.run([*program(), *words.split()], stdout=2, check=False).returncode if yes else None


def _explain(name: str, *, as_json: bool) -> int:
    entry = {"mcpServers": {SERVER_NAME: server_entry()}}
    if as_json:
        print_json({"agent": name, "applied": False, "files": [], "mcp": entry, "agents_md": INSTRUCTIONS})
    else:
        print_text(render_manual_steps(list(AGENTS), entry, INSTRUCTIONS))
    return DONE
