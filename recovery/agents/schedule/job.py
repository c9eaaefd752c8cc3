"""The nightly job, and how each scheduler writes it down."""

import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from recovery.core.errors import UsageError
from recovery.core.home import home_path
from recovery.transcripts.discovery.agents import LOCATIONS, variables

NAME = "recover-index"
MARK = "# added by recover schedule"

_OUR_PATHS = {"RECOVER_HOME", "RECOVER_CONFIG", "HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME"}
_PROGRAMS = ("git", "claude", "codex", "node")  # a scheduler's own PATH seldom has them


@dataclass(frozen=True, slots=True)
class Job:
    command: list[str]
    environment: dict[str, str]
    hour: int
    minute: int

    @property
    def at(self) -> str:
        return f"{self.hour:02}:{self.minute:02}"


def program() -> list[str]:
    """How to start this very recover, whatever the PATH and the folder."""
    script = shutil.which("recover", path=str(Path(sys.executable).parent))
    return [script] if script else [sys.executable, "-P", "-m", "recovery"]


def path_variable_names() -> list[str]:
    """The variables that tell recover where things are."""
    return sorted((variables() | _OUR_PATHS) - {location.session_variable for location in LOCATIONS})


def path_variables() -> dict[str, str]:
    """Those set in this shell that tell recover where things are."""
    names = path_variable_names()
    return {name: str(Path(value).expanduser().absolute()) for name in names if (value := os.environ.get(name))}


def nightly_job(at: str) -> Job:
    """`recover index` as it would run from this shell. It carries paths, and never a key."""
    if not (time := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", at)):
        raise UsageError(f"{at!r} is not a time of day. Give --at as HH:MM, such as 03:30.")
    command = [*program(), "index"]
    environment = {"RECOVER_HOME": str(home_path())} | path_variables()
    if sys.platform != "win32":
        folders = [str(Path(found).absolute().parent) for found in map(shutil.which, _PROGRAMS) if found]
        environment["PATH"] = ":".join(dict.fromkeys([*folders, "/usr/bin", "/bin"]))
    return checked(Job(command, environment, int(time[1]), int(time[2])))


def checked(job: Job) -> Job:
    """Raises `UsageError` for a job that no scheduler could be given."""
    for text in (*job.command, *job.environment.values()):
        if re.search(r"[\x00-\x1f\ud800-\udfff]", text):
            raise UsageError(f"A scheduler cannot be given the path {text!r}. Use one of printable characters.")
    return job


def systemd_units(job: Job) -> dict[str, str]:
    if re.search(r"""["'\\]""", job.command[0]):
        raise UsageError(f"systemd cannot run {job.command[0]}, for its quote or backslash. Use --with cron.")
    settings = "".join(f"Environment={_unit_word(f'{name}={value}')}\n" for name, value in job.environment.items())
    head = f"{MARK}\n[Unit]\nDescription=Index the sessions of coding agents\n\n"
    arguments = (word.replace("$", "$$") for word in job.command[1:])
    start = " ".join(map(_unit_word, (job.command[0], *arguments)))
    return {
        f"{NAME}.service": f"{head}[Service]\nType=oneshot\nNice=10\nSuccessExitStatus=75\n{settings}ExecStart={start}\n",
        f"{NAME}.timer": f"{head}[Timer]\nOnCalendar=*-*-* {job.at}:00\nPersistent=true\n\n"
        "[Install]\nWantedBy=timers.target\n",
    }


def _unit_word(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def cron_line(job: Job) -> str:
    settings = [f"{name}={shlex.quote(value)}" for name, value in job.environment.items()]
    command = " ".join([*settings, shlex.join(job.command)])
    # cron reads % as a line break, even in quotes. Empty quotes part a path's backslash from what it would escape.
    command = command.replace("\\", "\\''").replace("%", "\\%")
    return f"{job.minute} {job.hour} * * * {command} {MARK}"


def launchd_plist(job: Job) -> str:
    settings = {
        "Label": NAME,
        "ProgramArguments": job.command,
        "EnvironmentVariables": job.environment,
        "StartCalendarInterval": {"Hour": job.hour, "Minute": job.minute},
        "ProcessType": "Background",
        "StandardErrorPath": str(Path.home() / "Library" / "Logs" / f"{NAME}.log"),
    }
    return plistlib.dumps(settings).decode().replace("<plist", f"<!-- {MARK} -->\n<plist", 1)


def schtasks_line(job: Job) -> str:
    """A task takes the user's own environment variables, and none of its own."""
    task = subprocess.list2cmdline(job.command)
    return subprocess.list2cmdline(
        ["schtasks", "/Create", "/F", "/SC", "DAILY", "/ST", job.at, "/TN", NAME, "/TR", task]
    )
