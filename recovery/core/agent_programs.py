"""The agents whose own command line can read a session, and whether this process runs under an agent."""

import os
from typing import NamedTuple

# What agents set for the commands that they run. Some give those commands a terminal, so having one proves nothing.
SHELL_VARIABLES = (
    "CLAUDECODE",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_SANDBOX",
    "GEMINI_CLI",
    "OPENCODE",
    "COPILOT_CLI",
    "CURSOR_AGENT",
)


class AgentProgram(NamedTuple):
    name: str
    title: str  # as in a session's `agent`

    @property
    def model(self) -> str:
        return f"{self.name}-cli"


PROGRAMS = (
    AgentProgram("claude", "Claude Code"),
    AgentProgram("codex", "Codex"),
    AgentProgram("gemini", "Gemini CLI"),
    AgentProgram("opencode", "OpenCode"),
)
# By name, the title of each agent that `recover resume` can start.
RESUMABLE = {program.name: program.title for program in PROGRAMS} | {"copilot": "Copilot CLI"}


def program_of(title: str) -> AgentProgram | None:
    return next((program for program in PROGRAMS if program.title == title), None)


def installed_programs() -> list[AgentProgram]:
    """Those on the PATH. None is run."""
    import shutil  # hooks load this module, through the settings

    return [program for program in PROGRAMS if shutil.which(program.name)]


def inside_agent() -> bool:
    return any(os.environ.get(name) for name in SHELL_VARIABLES)
