"""The check, for `recover doctor`, of what is installed in each agent."""

import shutil
from collections.abc import Iterator

from recovery.agents.install import edits
from recovery.agents.install.entries import AGENTS
from recovery.core.errors import SettingsError
from recovery.core.text import plural
from recovery.views.results.doctor import Finding


def check_installed() -> Iterator[Finding]:
    for agent in AGENTS.values():
        try:
            events, server, programs = edits.installed(agent)
        except SettingsError as error:
            yield Finding("Installed", "note", str(error))
            continue
        guards = agent.hooks["prompt"].event in events
        again = f"Run `recover install {agent.name}{' --guards' if guards else ''}`."
        parts = f"{plural(len(events), 'hook')} and {'the' if server else 'no'} MCP server"
        facts: dict[str, object] = {"agent": agent.name, "hooks": events, "mcp": server}
        if gone := [program for program in sorted(programs) if not shutil.which(program)]:
            yield Finding("Installed", "problem", f"{agent.title} runs {gone[0]}, which is gone.", again, facts)
        elif server and events:
            yield Finding("Installed", "ok", f"{agent.title}: {parts}.", facts=facts)
        elif programs or agent.files()[0].parent.is_dir():
            yield Finding("Installed", "note", f"{agent.title}: {parts}.", again, facts)
