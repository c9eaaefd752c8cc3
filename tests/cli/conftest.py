import os
import select
import shutil
import signal
import subprocess
import sys

import pytest

STAND_IN = """#!{python} -S
import json, pathlib, sys, time
if "status" in sys.argv:
    print({login!r})
else:
    with open({sent!r}, "a") as file:
        file.write(sys.stdin.read())
    {then}
"""


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """A PATH with git alone. Gives a function that adds an agent, and returns the file of what that one is sent."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))

    def add(name, then="pass", login='{"loggedIn": true}'):
        sent = tmp_path / f"sent-to-{name}"
        (folder / name).write_text(STAND_IN.format(python=sys.executable, login=login, sent=str(sent), then=then))
        (folder / name).chmod(0o755)
        return sent

    return add


@pytest.fixture
def terminal():
    """Run the command in a pseudo-terminal. Each reply is a text to wait for, and the keys (or the signal) to give."""
    if sys.platform == "win32":
        pytest.skip("needs a pseudo-terminal")

    def run(*words, replies=()):
        screen, device = os.openpty()
        command = [sys.executable, "-m", "recovery", *map(str, words)]
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": "1", "COLUMNS": "120"}
        child = subprocess.Popen(
            command,
            stdin=device,
            stdout=device,
            stderr=device,
            env=environment,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits "ignore"
        )
        os.close(device)
        shown, seen, waiting = b"", 0, list(replies)
        try:
            while select.select([screen], [], [], 120)[0]:
                try:
                    more = os.read(screen, 65536)
                except OSError:
                    break
                if not more:
                    break
                shown += more
                if waiting and waiting[0][0].encode() in shown[seen:]:
                    seen, keys = len(shown), waiting.pop(0)[1]
                    child.send_signal(keys) if isinstance(keys, int) else os.write(screen, keys.encode())
            text = shown.decode(errors="replace").replace("\r\n", "\n")
            assert not waiting, text
            return child.wait(10), text
        finally:
            child.kill()
            os.close(screen)

    return run
