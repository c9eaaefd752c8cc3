"""Add recover's hooks and MCP server to an agent's settings. For any other agent, print what to add."""

import argparse
import json
import subprocess
import sys

from recovery.agents.install import edits as install
from recovery.agents.install.entries import AGENTS, INSTRUCTIONS, SERVER_NAME, agent_name, server_entry
from recovery.agents.schedule.job import program
from recovery.cli.output import DONE, FAILED, print_json, print_text
from recovery.views.terminal.install import edit_fields, render_edits

_OFFERS = {"index": "Index your earlier sessions", "schedule --install": "Index new sessions every night"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", type=agent_name, metavar="AGENT", help=f"{', '.join(AGENTS)}, or any other name")
    parser.add_argument(
        "--guards", action="store_true", help="also recall dead ends and constraints at prompts and edits"
    )
    parser.add_argument("--dry-run", action="store_true", help="show what would change, and change nothing")
    parser.add_argument(
        "--yes", action="store_true", help="also index earlier sessions and add the nightly job, unasked"
    )


def run(arguments: argparse.Namespace) -> int:
    if not (agent := AGENTS.get(arguments.agent)):
        return _explain(arguments)
    edits = install.plan_install(agent, guards=arguments.guards)

    def say(text: str) -> None:
        if not arguments.json:
            print(text, flush=True)

    if edits:
        say(render_edits(edits) + "\n")
    if arguments.dry_run:
        say("Nothing was changed: this was a dry run." if edits else f"Already installed in {agent.title}.")
        statuses: dict[str, int | None] = {}
    else:
        install.apply(edits)
        said = (
            f"Installed in {agent.title}, from its next session." if edits else f"Already installed in {agent.title}."
        )
        say(f"{said} To undo: recover uninstall {agent.name}\n{agent.note}".rstrip())
        ask = bool(edits) and not arguments.json and _on_terminal()
        statuses = {words: _offer(words, ask=ask, yes=arguments.yes) for words in _OFFERS}
    left = [words for words, status in statuses.items() if status != DONE]
    if left:
        say("\nNext\n" + "\n".join(f"  recover {words:<21}{_OFFERS[words].lower()}" for words in left))
    if arguments.json:
        about = {"agent": agent.name, "applied": not arguments.dry_run, "files": edit_fields(edits), "note": agent.note}
        print_json(about | {"next": [f"recover {words}" for words in left]})
    return FAILED if any(statuses.values()) else DONE


def _on_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()


def _offer(words: str, *, ask: bool, yes: bool) -> int | None:
    """The command's exit status, or None if it was not wanted."""
    if ask and not yes:
        print(f"{_OFFERS[words]} (recover {words})? [y/N] ", end="", file=sys.stderr, flush=True)
        yes = sys.stdin.readline().strip().lower() in ("y", "yes")
    # Its output goes to stderr, which leaves stdout to our own result.
    return subprocess.run([*program(), *words.split()], stdout=2, check=False).returncode if yes else None


def _explain(arguments: argparse.Namespace) -> int:
    entry = {"mcpServers": {SERVER_NAME: server_entry()}}
    if arguments.json:
        print_json({"agent": arguments.agent, "applied": False, "files": [], "mcp": entry, "agents_md": INSTRUCTIONS})
    else:
        print_text(
            f"Nothing was changed: recover edits the settings of {', '.join(AGENTS)} only.\n\n"
            f"Add this to the agent's MCP settings:\n\n{json.dumps(entry, indent=2, ensure_ascii=False)}\n\n"
            f"And this to your project's AGENTS.md:\n\n{INSTRUCTIONS}"
        )
    return DONE
