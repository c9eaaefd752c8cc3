"""Run another program so that neither it nor its children outlive the call."""

import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any


def run_child(
    command: Sequence[str], stdin: str, folder: Path, environment: Mapping[str, str], timeout: float
) -> subprocess.CompletedProcess[str]:
    """Raises `subprocess.TimeoutExpired` at the deadline, and `OSError` if the program cannot start."""
    # Files, because a grandchild that holds a pipe open would make us wait for it.
    with TemporaryFile() as given, TemporaryFile() as out, TemporaryFile() as err:
        given.write(stdin.encode())
        given.seek(0)
        with _started(command, stdin=given, stdout=out, stderr=err, cwd=folder, env=environment) as child:
            status = child.wait(timeout)
        return subprocess.CompletedProcess(command, status, _text(out), _text(err))


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


@contextmanager
def _started(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[Any]"]:
    if sys.platform == "win32":
        with subprocess.Popen(command, **options) as child:
            try:
                yield child
            finally:
                if child.poll() is None:
                    subprocess.run(["taskkill", "/T", "/F", "/PID", str(child.pid)], capture_output=True)
    else:
        # The guard kills its own process group once its stdin closes, which happens even if we are killed.
        with subprocess.Popen(["/bin/sh", "-c", "read _; kill -9 0"], stdin=subprocess.PIPE, process_group=0) as guard:
            child = subprocess.Popen(command, process_group=guard.pid, **options)
            try:
                yield child
            finally:
                child.kill()
                child.wait()
