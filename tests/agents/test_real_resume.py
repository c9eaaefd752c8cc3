"""One real agent is killed, and `recover resume` goes on in another, on a pseudo-terminal. See docs/architecture.md."""

import json
import os
import re
import select
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from recovery.transcripts import read
from tests.agents.mock_api import Call, MockApi
from tests.agents.real_clis import INSTALL_VARIABLE, write
from tests.agents.test_real_agents import SLEEPS, VARIABLES, Machine, family

pytestmark = pytest.mark.opt_in

RULE = "Never use Redis for the price cache, because the kiosks run offline for days."
GOING_ON = "Picking the work up."
STARTS = {"claude": ["claude", "-p", RULE], "codex": ["codex", "exec", RULE]}
READS = {
    "claude": lambda path: Call("Read", {"file_path": path}),
    "codex": lambda path: Call(
        "exec", f"text(await tools.exec_command({json.dumps({'cmd': shlex.join(['cat', path])})}))"
    ),
    "copilot": lambda path: Call("view", {"path": path}),
    "gemini": lambda path: Call("read_file", {"file_path": path}),
}
TRANSCRIPTS = {
    "claude": ".claude/projects",
    "codex": ".codex/sessions",
    "gemini": ".gemini/tmp",
    "copilot": ".copilot/session-state",
}
# What a terminal answers when a program asks for the cursor's place, and for its kind.
TERMINAL = {b"\x1b[6n": b"\x1b[1;1R", b"\x1b[c": b"\x1b[?1;2c"}


def used_before(agent, api, home, repo, tmp_path):
    """The environment of a user who has signed in and trusted the project, and granted nothing else."""
    if not (launcher := tmp_path / "bin" / agent).exists():
        launcher.symlink_to(Path(os.environ[INSTALL_VARIABLE], "node_modules/.bin", agent).resolve(strict=True))
    if agent == "opencode":
        provider = {"options": {"baseURL": f"{api.url}/v1", "apiKey": "dummy"}, "models": {"mock": {}}}
        settings = {"model": "anthropic/mock", "provider": {"anthropic": provider}, "autoupdate": False}
        write(home / ".config/opencode/opencode.json", settings)
        return {"OPENCODE_DISABLE_MODELS_FETCH": "1"}
    if agent == "copilot":
        write(home / ".copilot/config.json", {"trustedFolders": [str(repo.root)]})
        provider = {"BASE_URL": api.url, "TYPE": "anthropic", "API_KEY": "dummy"}
        variables = {"COPILOT_OFFLINE": "true", "COPILOT_MODEL": "claude-sonnet-4"}
        return variables | {f"COPILOT_PROVIDER_{name}": value for name, value in provider.items()}
    Machine(agent, api, home, repo, tmp_path, installed=False)
    if agent == "claude":
        trusted = {str(repo.root): {"hasTrustDialogAccepted": True}}
        key = {"approved": [VARIABLES[agent]["ANTHROPIC_API_KEY"]]}
        write(
            home / ".claude.json", {"hasCompletedOnboarding": True, "projects": trusted, "customApiKeyResponses": key}
        )
    if agent == "codex":
        with (home / ".codex/config.toml").open("a", encoding="utf-8") as file:
            file.write(f'\n[projects."{repo.root}"]\ntrust_level = "trusted"\n')
    return VARIABLES[agent] | ({"GEMINI_MODEL": "gemini-2.5-flash"} if agent == "gemini" else {})


def on_a_terminal(command, environment, folder, until):
    """Run a command, with no key pressed, until `until()`. Gives the command lines of its processes at that time."""
    import termios

    screen, device = os.openpty()
    termios.tcsetwinsize(device, (40, 160))
    child = subprocess.Popen(command, env=environment, cwd=folder, preexec_fn=lambda: os.login_tty(device))
    shown, deadline = b"", time.monotonic() + 100
    try:
        while not until():
            text = re.sub(rb"\x1b\[[0-9;?<>=]*[a-zA-Z]|\s+", b" ", shown).decode(errors="replace")
            assert child.poll() is None and time.monotonic() < deadline, " ".join(text.split())[-2500:]
            if select.select([screen], [], [], 0.3)[0]:
                shown += (more := os.read(screen, 65536))
                os.write(screen, b"".join(answer for asked, answer in TERMINAL.items() if asked in more))
        return family(child.pid).values()
    finally:
        for pid in family(child.pid) if child.poll() is None else []:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        child.wait()
        os.close(screen)
        os.close(device)


@pytest.mark.parametrize(
    ("dead", "new"),
    [("claude", "codex"), ("codex", "claude"), ("claude", "gemini"), ("claude", "opencode"), ("claude", "copilot")],
)
def test_the_handoff_of_a_killed_agent_reaches_the_model_of_another(dead, new, user_home, repo, tmp_path):
    def model(request):
        seen = json.dumps(request.body, ensure_ascii=False)
        named = re.search(r"the file `([^`]+)`", seen.partition("[recover: resume]")[2])
        if RULE in seen or not (named and request.tools and new in READS) or len(api.requests) > 6:
            return GOING_ON
        return READS[new](named[1])

    def transcripts():
        written = (user_home / TRANSCRIPTS[new]).rglob("*.jsonl")
        return [path for path in written if GOING_ON in path.read_text(encoding="utf-8", errors="replace")]

    def told():
        return [text for each in api.requests if RULE in (text := json.dumps(each.body))]

    with MockApi(SLEEPS[dead]) as api:
        machine = Machine(dead, api, user_home, repo, tmp_path, installed=False)
        machine.kill_while_it_sleeps(STARTS[dead])
        ours = {"TERM": "xterm-256color", "HF_HUB_OFFLINE": "1", "RECOVER_HOME": str(machine.store)}
        environment = machine.environment | used_before(new, api, user_home, repo, tmp_path) | ours
        api.replies, api.requests = [model], []
        command = [sys.executable, "-m", "recovery", "resume", "--with", new]
        processes = on_a_terminal(command, environment, repo.root, until=transcripts if new in TRANSCRIPTS else told)

    assert told(), json.dumps(api.requests[-1].body)[-2500:]
    assert "sleep 60" in told()[0]  # the step in flight
    assert not any("Redis" in line for line in processes)
    assert not repo.git("status", "--porcelain", "--ignored")
    if new in TRANSCRIPTS:
        turns = read(transcripts()[0]).turns
        assert [turn.text for turn in turns if turn.role == "user"] == []
        assert "resumed" in [turn.event for turn in turns]
        assert GOING_ON in [turn.text for turn in turns] and "Redis" not in repr(turns)
