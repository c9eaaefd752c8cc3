"""What models behind an agent's own command line share. The agent holds the login; we never read it."""

import json
import os
import re
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

from extractors.llm.model import ModelError, ModelUnavailableError, Reply, Request
from extractors.llm.providers.child import run_child

DEADLINE_SECONDS = 600

# Keys, other servers and a calling agent's session all arrive in variables with these prefixes.
_WITHHELD = ("ANTHROPIC_", "OPENAI_", "CLAUDE", "CODEX_", "RECOVER_API_KEY")
_MODEL_NAME = re.compile(r"(?:\w[\w.:/@\[\]-]*)?")
_LOGGED_OUT = re.compile(
    r"not logged in|/login|\b401\b|unauthorized|(?:log|sign) in again|manual authori", re.IGNORECASE
)
_LIMITED = re.compile(r"(?:usage|rate)[ _]limit|hit your .{0,20}limit|\b429\b|quota", re.IGNORECASE)
_TOO_OLD = re.compile(r"unknown (?:option|command|argument)|unexpected argument|unrecognized subcommand", re.IGNORECASE)
_TOO_LONG = re.compile(r"too long|context window", re.IGNORECASE)


def json_objects(output: str) -> Iterator[dict[str, Any]]:
    """The objects in a program's output, be it one document or JSON Lines among warnings."""
    for text in (output,) if output.startswith("{\n") else output.split("\n"):
        with suppress(ValueError):
            if isinstance(value := json.loads(text), dict):
                yield value


def last_line(stderr: str) -> str:
    """Warnings come first, and a usage error is followed by the usage."""
    lines = stderr.strip().split("\n")
    return next((line for line in reversed(lines) if line.lower().startswith("error")), lines[-1])


class SubscriptionModel(ABC):
    program: ClassVar[str]
    package: ClassVar[str]
    login_command: ClassVar[str]
    login_variables: ClassVar[tuple[str, ...]] = ()
    default_name: ClassVar[str] = ""  # empty for the program's own choice
    variables: ClassVar[dict[str, str]] = {}

    def __init__(self, name: str, base_url: str | None) -> None:
        provider = f"{self.program}-cli"
        if base_url:
            raise ValueError(f"{provider} talks only to its own service. Leave out --base-url.")
        if not _MODEL_NAME.fullmatch(name):
            raise ValueError(f"The model's name is malformed. Use --model {provider} or {provider}:NAME.")
        self.model_option = [f"--model={name or self.default_name}"] if name or self.default_name else []
        self.spec = f"{provider}:{name}" if name else provider

    @abstractmethod
    def has_subscription(self, folder: Path) -> bool:
        """False when logged out, or logged in with a key that would be billed."""

    @abstractmethod
    def ask(self, request: Request, folder: Path) -> Reply:
        """`folder` is private, and deleted afterwards."""

    def answer(self, request: Request) -> Reply:
        self._find_program()
        with TemporaryDirectory(prefix="recover-", ignore_cleanup_errors=True) as name:
            if not self.has_subscription(Path(name)):
                raise self.logged_out()
            return self.ask(request, Path(name))

    def run(self, folder: Path, *arguments: str, stdin: str = "", **variables: str) -> subprocess.CompletedProcess[str]:
        program = self._find_program()
        kept = {k: v for k, v in os.environ.items() if k in self.login_variables or not k.startswith(_WITHHELD)}
        kept["RECOVER_HOOKS"] = "off"  # or this call would be briefed, and queued as a session
        empty = folder / "empty"
        empty.mkdir(exist_ok=True)
        kept["PWD"] = str(empty)  # OpenCode believes it over the real folder
        try:
            command = [str(Path(program).absolute()), *arguments]
            return run_child(command, stdin, empty, kept | self.variables | variables, DEADLINE_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise ModelUnavailableError(f"`{self.program}` did not answer in time. Run again later.") from error
        except OSError as error:
            raise ModelUnavailableError(f"{program} cannot start ({error.strerror}). Reinstall it.") from error

    def _find_program(self) -> str:
        if program := shutil.which(self.program):
            return program
        raise ModelUnavailableError(f"`{self.program}` is not on PATH. Run `npm install -g {self.package}`.")

    def failure(self, said: str) -> ModelError:
        said = " ".join(said.split())
        quoted = repr(said[:200] or "no message")
        if _TOO_OLD.search(said):
            return ModelUnavailableError(f"`{self.program}` is too old ({quoted}). Update it, then run again.")
        if _LIMITED.search(said):
            return ModelUnavailableError(f"`{self.program}` is at its usage limit ({quoted}). Run again later.")
        if _LOGGED_OUT.search(said):
            return self.logged_out()
        if _TOO_LONG.search(said):
            return ModelError(f"the request was too long for `{self.program}`. Try a model with a longer context.")
        return ModelUnavailableError(f"`{self.program}` failed ({quoted}). Check --model, and that it works alone.")

    def logged_out(self) -> ModelError:
        return ModelUnavailableError(
            f"`{self.program}` is not logged in to a subscription. Run `{self.login_command}`."
        )
