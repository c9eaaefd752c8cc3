"""Install and remove the nightly job. Only lines and files that bear our mark are touched."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Protocol

from recovery.agents.schedule.job import MARK, NAME, Job, cron_line, launchd_plist, schtasks_line, systemd_units
from recovery.core.encoding import decode
from recovery.core.errors import ScheduleError
from recovery.core.files import delete, write_atomically


class Scheduler(Protocol):
    def texts(self, job: Job) -> dict[str, str]:
        """What to write, by where it goes."""

    def install(self, job: Job) -> None: ...

    def remove(self) -> bool:
        """Whether there was a job."""


class Systemd:
    def texts(self, job: Job) -> dict[str, str]:
        return {str(self._folder() / name): text for name, text in systemd_units(job).items()}

    def install(self, job: Job) -> None:
        _run("systemctl", "--user", "show-environment")  # fails without a user manager, before anything is written
        _write(self.texts(job))
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", f"{NAME}.timer")
        _run("systemctl", "--user", "restart", f"{NAME}.timer")

    def remove(self) -> bool:
        timer, service = (self._folder() / f"{NAME}.{kind}" for kind in ("timer", "service"))
        ours = [path for path in (timer, service) if _is_ours(path)]
        if timer in ours:
            _run("systemctl", "--user", "disable", "--now", timer.name)
        for path in ours:
            delete(path)
        if ours:
            _run("systemctl", "--user", "daemon-reload")
        return bool(ours)

    def _folder(self) -> Path:
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"


class Cron:
    def texts(self, job: Job) -> dict[str, str]:
        return {"crontab": cron_line(job) + "\n"}

    def install(self, job: Job) -> None:
        self._set(os.fsencode(cron_line(job) + "\n"))

    def remove(self) -> bool:
        return bool(shutil.which("crontab")) and self._set(b"")

    def _set(self, ours: bytes) -> bool:
        """Put `ours` in place of our line, and say whether that changed anything."""
        listed = _run("crontab", "-l", check=False)
        # Any other failure must not pass for an empty table, which would then replace the user's.
        if listed.returncode and not any(words in listed.stderr for words in (b"no crontab", b"No such file")):
            raise _failed(listed)
        lines = [line + b"\n" for line in listed.stdout.removesuffix(b"\n").split(b"\n")] if listed.stdout else []
        others = [line for line in lines if not line.rstrip().endswith(MARK.encode())]
        if b"".join(line for line in lines if line not in others) == ours:
            return False
        _run("crontab", "-", given=b"".join(others) + ours)
        return True


class Launchd:
    def texts(self, job: Job) -> dict[str, str]:
        return {str(self._path()): launchd_plist(job)}

    def install(self, job: Job) -> None:
        self._unload()  # launchd reads the file only when it loads it
        _write(self.texts(job))
        _run("launchctl", "bootstrap", self._domain(), str(self._path()))

    def remove(self) -> bool:
        if found := _is_ours(self._path()):
            self._unload()
            delete(self._path())
        return found

    def _unload(self) -> None:
        if _is_ours(self._path()):
            _run("launchctl", "bootout", f"{self._domain()}/{NAME}", check=False)  # it may not be loaded

    def _path(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{NAME}.plist"

    def _domain(self) -> str:
        if sys.platform == "win32":
            raise ScheduleError("Windows has no launchd. Leave out --with.")
        return f"gui/{os.getuid()}"


class Schtasks:
    def texts(self, job: Job) -> dict[str, str]:
        return {"Command Prompt": schtasks_line(job) + "\n"}

    def install(self, job: Job) -> None:
        raise ScheduleError(f"On Windows the task is yours to add. Run: {schtasks_line(job)}")

    def remove(self) -> bool:
        raise ScheduleError(f"On Windows the task is yours to remove. Run: schtasks /Delete /F /TN {NAME}")


SCHEDULERS: dict[str, Scheduler] = {"systemd": Systemd(), "cron": Cron(), "launchd": Launchd(), "schtasks": Schtasks()}


def default_scheduler() -> str:
    if native := {"darwin": "launchd", "win32": "schtasks"}.get(sys.platform):
        return native
    managed = shutil.which("systemctl") and not _run("systemctl", "--user", "show-environment", check=False).returncode
    return "systemd" if managed else "cron"


def can_install() -> bool:
    """Whether this machine has a scheduler that takes the job from us."""
    name = default_scheduler()
    return name != "schtasks" and (name != "cron" or bool(shutil.which("crontab")))


def has_job() -> bool:
    """Whether any scheduler has the job. On Windows the task is the user's, and is not looked for."""
    if _is_ours(Systemd()._folder() / f"{NAME}.timer") or _is_ours(Launchd()._path()):
        return True
    return bool(shutil.which("crontab")) and MARK.encode() in _run("crontab", "-l", check=False).stdout


def remove(scheduler: str | None = None) -> list[str]:
    """The schedulers that had the job. With none named, it goes from all of them."""
    everywhere = ["schtasks"] if sys.platform == "win32" else ["systemd", "cron", "launchd"]
    return [name for name in ([scheduler] if scheduler else everywhere) if SCHEDULERS[name].remove()]


def _is_ours(path: Path) -> bool:
    try:
        return MARK.encode() in path.read_bytes()
    except OSError:
        return False


def _write(texts: dict[str, str]) -> None:
    for name in texts:
        if os.path.lexists(name) and not _is_ours(Path(name)):
            raise ScheduleError(f"{name} exists, and recover did not write it. Move it aside, and try again.")
    for name, text in texts.items():
        path = Path(name)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ScheduleError(f"Cannot make {path.parent} ({error.strerror}). Check its permissions.") from error
        write_atomically(path, text.encode(), mode=0o644)


def _run(*command: str, given: bytes = b"", check: bool = True) -> subprocess.CompletedProcess[bytes]:
    try:
        done = subprocess.run(
            command, input=given, capture_output=True, timeout=60, check=False, env=os.environ | {"LC_ALL": "C"}
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ScheduleError(f"Cannot run {command[0]} ({error}). Install it, or pick another with --with.") from error
    if check and done.returncode:
        raise _failed(done)
    return done


def _failed(done: subprocess.CompletedProcess[bytes]) -> ScheduleError:
    said = " ".join(decode(done.stderr).split()) or f"status {done.returncode}"
    return ScheduleError(f"`{' '.join(done.args)}` failed ({said}). Fix that, or pick another scheduler with --with.")
