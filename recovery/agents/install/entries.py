"""What each agent is told to run, where it keeps that, and how to know our entries again. A plugin's hooks import this."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any, NamedTuple

from recovery.agents.hooks import protocol
from recovery.core.errors import UsageError
from recovery.transcripts.discovery.agents import LOCATIONS

SERVER_NAME = "recover"
GUARDS = ("prompt", "pre-edit")

_PROGRAM = r"(?i)(?:.*[/\\])?recover(?:\.exe)?"
_PLAIN_PATH = re.compile(r"[A-Za-z]:[\w.\\/-]+", re.ASCII)
_POWERSHELL_QUOTES = "'\u2018\u2019\u201a\u201b"
_HOOK = re.compile(
    r"""(?:RECOVER_HOME=(?:'[^']*'|"'"|[^\s'"])+ |set "RECOVER_HOME=[^"]*" && |Set-Item Env:RECOVER_HOME '.*'; )?"""
    r"""(?P<call>& )?(?P<program>(?:'[^']*'|"[^"]*"|[^\s'";&|])+)(?P<module> -P -m recovery)? hook [a-z-]+ --agent \w+"""
)


class Hook(NamedTuple):
    event: str  # the agent's name for it
    timeout: int  # in the agent's unit, and longer than the hook's own deadline
    matcher: str


class Agent(NamedTuple):
    name: str
    title: str
    hooks_file: str
    servers_file: str
    servers_key: str
    hooks: dict[str, Hook]
    note: str = ""
    comments: bool = False  # whether its JSON may have them
    tool_prefixes: tuple[str, ...] = ()  # of our tools, to a subagent: as installed, then as a plugin
    reader_settings: str = ""  # more of that subagent's front matter

    def files(self) -> tuple[Path, Path]:
        """Where its hooks go, and where its MCP servers go."""
        root = next(location for location in LOCATIONS if location.agent == self.title).roots()[0]
        beside = self.name == "claude" and not os.environ.get("CLAUDE_CONFIG_DIR")
        return root / self.hooks_file, (root.parent if beside else root) / self.servers_file


def _hooks(agent: str, edit_tools: str, per_second: int = 1) -> dict[str, Hook]:
    """Codex allows a session's end 3 seconds at most."""
    # Gemini CLI announces an automatic compression before every request, whether or not one follows.
    matchers = {"pre-edit": edit_tools, "pre-compact": "manual" if agent == "gemini" else ""}
    return {
        name: Hook(event, (3 if name == "session-end" else 10) * per_second, matchers.get(name, ""))
        for name, event in protocol.AGENTS[agent].events.items()
    }


AGENTS = {
    "claude": Agent(
        "claude",
        "Claude Code",
        "settings.json",
        ".claude.json",
        "mcpServers",
        _hooks("claude", "Edit|MultiEdit|Write|NotebookEdit"),
        tool_prefixes=("mcp__recover__", "mcp__plugin_recover_recover__"),
    ),
    "codex": Agent(
        "codex",
        "Codex",
        "hooks.json",
        "config.toml",
        "mcp_servers",
        _hooks("codex", "apply_patch"),
        "Codex skips a new or changed hook until you trust it: start codex, and type /hooks.",
    ),
    "gemini": Agent(
        "gemini",
        "Gemini CLI",
        "settings.json",
        "settings.json",
        "mcpServers",
        _hooks("gemini", "replace|write_file", per_second=1000),
        "Gemini CLI starts the MCP server only in folders that you have trusted.",
        comments=True,
        tool_prefixes=("mcp_recover_",),
        reader_settings="max_turns: 200\ntimeout_mins: 60\n",
    ),
}

INSTRUCTIONS = """\
## Memory between sessions

- Start a session with `recover boot`: it prints the open tasks, standing decisions and dead ends.
- Before choosing an approach, run `recover search "TOPIC"` and `recover check "PROPOSAL"`.
- Log a decision when it is made, before acting on it: `recover log decision "WHAT" --why "WHY" --by agent`.
- End a session with `recover close`.
- In a sandbox, where these commands cannot write or search, use the `recover` MCP tools.
"""


def server_entry() -> dict[str, Any]:
    """It carries our paths, since an agent may start its servers with almost no environment."""
    from recovery.agents.schedule.job import path_variables, program

    command, *arguments = program()
    variables = path_variables()
    for text in (command, *variables.values()):
        if re.search(r"[\x00-\x1f\ud800-\udfff]|\$[\w{]", text):  # agents expand $NAME in settings, quoted or not
            raise UsageError(f"An agent cannot be given the path {text!r}. Use a printable one, without a $.")
    return {"command": command, "args": [*arguments, "mcp"]} | ({"env": variables} if variables else {})


def hook_command(agent: Agent, event: str) -> str:
    from recovery.agents.schedule.job import path_variables, program

    path, *module = program()
    store = path_variables().get("RECOVER_HOME")
    if sys.platform != "win32":
        setting, start = f"RECOVER_HOME={shlex.quote(store or '')} ", shlex.quote(path)
    elif not store and _PLAIN_PATH.fullmatch(path):
        # An agent picks Git Bash, PowerShell or cmd as it finds them, and this reads the same in all three.
        setting, start = "", path.replace("\\", "/")
    else:
        folder, path = (re.sub(f"[{_POWERSHELL_QUOTES}]", r"\g<0>\g<0>", text) for text in (store or "", path))
        setting, start = f"Set-Item Env:RECOVER_HOME '{folder}'; ", f"& '{path}'"
    return (setting if store else "") + " ".join([start, *module, "hook", event, "--agent", agent.name])


def hook_fields(agent: Agent, command: str) -> dict[str, str]:
    """What a handler must say for its command to run. Codex and Gemini CLI use PowerShell unasked."""
    named = agent.name == "claude" and command.startswith(("& ", "Set-Item "))
    return {"command": command} | ({"shell": "powershell"} if named else {})


def hook_group(hook: Hook, fields: dict[str, str]) -> dict[str, object]:
    handler = {"type": "command", **fields, "timeout": hook.timeout}
    return ({"matcher": hook.matcher} if hook.matcher else {}) | {"hooks": [handler]}


def has_hook(agent: Agent, event: str) -> bool:
    """Whether the agent's own settings run this hook, so that a plugin need not."""
    try:
        return f' hook {event} --agent {agent.name}"'.encode() in agent.files()[0].read_bytes()
    except OSError:
        return False


def hook_program(handler: object) -> str:
    """The program of a handler that recover wrote, from any location. Empty for any other handler."""
    command = handler.get("command") if isinstance(handler, dict) else None
    if not (isinstance(command, str) and (found := _HOOK.fullmatch(command))):
        return ""
    path = re.sub(r"""'([^']*)'|"([^"]*)\"""", r"\1\2", found["program"])
    if found["call"]:
        path = re.sub(rf"([{_POWERSHELL_QUOTES}])\1", r"\1", found["program"][1:-1])
    return path if found["module"] or re.fullmatch(_PROGRAM, path) else ""


def server_program(entry: object) -> str:
    """Likewise for an MCP entry."""
    if not (isinstance(entry, dict) and isinstance(path := entry.get("command"), str)):
        return ""
    as_script = entry.get("args") == ["mcp"] and re.fullmatch(_PROGRAM, path)
    return path if as_script or entry.get("args") == ["-P", "-m", "recovery", "mcp"] else ""


def agent_name(text: str) -> str:
    """Also knows an agent by its title, as in claude-code or "Gemini CLI"."""
    titles = {agent.title.lower(): name for name, agent in AGENTS.items()}
    return titles.get(text.lower().replace("-", " "), text.lower())
