"""How each agent is started with an opening prompt, and let into the handoff's folder."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from recovery.core.agent_programs import RESUMABLE
from recovery.core.errors import RecoverError

_OPENCODE_SETTINGS = "OPENCODE_CONFIG_CONTENT"


@dataclass(frozen=True, slots=True)
class Launch:
    """A command, the folder to run it in, and the file that it opens with."""

    agent: str
    command: list[str]
    folder: Path
    handoff: Path

    @property
    def environment(self) -> dict[str, str]:
        """What is added to the user's."""
        return _opencode_environment(self.handoff, None) if self.agent == "opencode" else {}

    @property
    def shell_line(self) -> str:
        """For a person to paste. `start` uses no shell."""
        variables = [f"{name}={shlex.quote(value)}" for name, value in self.environment.items()]
        return " ".join(["cd", shlex.quote(str(self.folder)), "&&", *variables, shlex.join(self.command)])

    def start(self) -> int:
        """Become the agent, so that the terminal, its signals and the exit status are the agent's own."""
        program = str(Path(shutil.which(self.agent) or self.agent).absolute())
        environment = os.environ | {"PWD": str(self.folder)}
        if self.agent == "opencode":
            environment |= _opencode_environment(self.handoff, os.environ.get(_OPENCODE_SETTINGS))
        try:
            if sys.platform == "win32":  # exec there would hand the console back to the shell
                signal.signal(signal.SIGINT, lambda *_: None)
                return subprocess.call([program, *self.command[1:]], cwd=self.folder, env=environment)
            os.chdir(self.folder)
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that would be inherited
            os.execve(program, self.command, environment)
        except OSError as error:
            raise RecoverError(
                f"Cannot start {program} in {self.folder} ({error.strerror}). "
                f"Try another agent with --with. The handoff is in {self.handoff}"
            ) from error


def installed() -> list[str]:
    """The agents on the PATH. None is run."""
    return [name for name in RESUMABLE if shutil.which(name)]


def command(agent: str, prompt: str, readable: Path) -> list[str]:
    """An interactive session that opens with `prompt`, and may read the folder `readable` without asking."""
    return {
        "claude": ["claude", prompt, "--allowedTools", _claude_rule(readable)],  # the flag would swallow a later prompt
        "codex": ["codex", prompt],  # its sandbox limits writing, not reading
        "gemini": ["gemini", "--include-directories", str(readable), "--prompt-interactive", prompt],
        "opencode": ["opencode", "--prompt", prompt],
        "copilot": ["copilot", "--add-dir", str(readable), "--interactive", prompt],
    }[agent]


def _claude_rule(folder: Path) -> str:
    """Not --add-dir, which also allows writing, and opens on a question whose default is to exit."""
    path = re.sub(r"^(\w):", lambda drive: f"/{drive[1].lower()}", folder.as_posix())
    return f"Read(/{path}/**)"  # a rule's absolute path starts with two slashes


def _opencode_environment(handoff: Path, present: str | None) -> dict[str, str]:
    """OpenCode has no flag for a folder, and a permission set here could replace the user's. So it loads the file."""
    try:
        settings = json.loads(present or "{}")
        settings["instructions"] = [*settings.get("instructions", []), str(handoff)]
    except (ValueError, TypeError, AttributeError):  # the user's settings stay, and the agent asks to read the file
        return {}
    return {_OPENCODE_SETTINGS: json.dumps(settings)}
