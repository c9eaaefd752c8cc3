"""The real agents, after `recover install`, against a loopback mock. See docs/architecture.md."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from recovery.agents.install.entries import AGENTS
from recovery.transcripts import read
from recovery.transcripts.injected import REQUEST_MARK
from tests.agents.mock_api import Call, MockApi
from tests.agents.real_clis import confined_environment, write

pytestmark = pytest.mark.opt_in

DECISION = "Kiosks keep their prices in SQLite"
PROMPT = "Make the price list load offline"
SETTINGS = {
    "claude": {".claude/settings.json": {"permissions": {"allow": ["Bash(sleep:*)", "Bash(timeout:*)"]}}},
    "codex": {
        ".codex/config.toml": "check_for_update_on_startup = false\n\n[analytics]\nenabled = false\n",
        ".codex/auth.json": {"OPENAI_API_KEY": "sk-dummy"},
    },
    "gemini": {
        ".gemini/settings.json": {
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
    },
}
VARIABLES = {
    "claude": {"ANTHROPIC_API_KEY": "sk-dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
    "codex": {},
    "gemini": {"GEMINI_API_KEY": "dummy"},
}
COMMANDS = {
    "claude": ["claude", "-p", PROMPT],
    # Codex's own flag for automation stands in for /hooks, which needs a terminal.
    "codex": ["codex", "exec", "--dangerously-bypass-hook-trust", PROMPT],
    # With -p, Gemini hides every tool that it would have to ask about.
    "gemini": ["gemini", "--model", "gemini-2.5-flash", "--allowed-mcp-server-names=recover", "-p", PROMPT],
}
SEARCH_TOOL = re.compile(r"mcp_+recover_+search")
PAUSES = {
    "claude": Call("Bash", {"command": "sleep 1"}),
    # Codex's model learns the names of MCP tools by asking for them.
    "codex": Call("exec", "await new Promise(done => setTimeout(done, 1000)); text(ALL_TOOLS.map(tool => tool.name))"),
}
SLEEPS = {
    "claude": Call("Bash", {"command": "timeout 90 sleep 60"}),
    "codex": Call("exec", 'text(await tools.exec_command({cmd: "timeout 90 sleep 60", yield_time_ms: 30000}))'),
    "gemini": Call("run_shell_command", {"command": "timeout 90 sleep 60"}),
}


class Machine:
    """A user with one agent, one project and one logged decision, who has run `recover install` if `installed`."""

    def __init__(self, agent, api, user_home, repo, tmp_path, installed=True):
        self.agent, self.home = agent, user_home
        self.environment = confined_environment(api, user_home, tmp_path / "bin") | VARIABLES[agent]
        self.place = {"cwd": repo.root, "stdin": subprocess.DEVNULL, "encoding": "utf-8"}
        self.store = tmp_path / "Zoë's store"  # the agent is not told of it: the installed commands carry it
        self.ours = {"HF_HUB_OFFLINE": "1"} | ({"RECOVER_HOME": str(self.store)} if installed else {})
        repo.commit("Start")
        for name, content in SETTINGS[agent].items():
            write(user_home / name, content)
        if agent == "gemini":
            write(user_home / ".gemini/trustedFolders.json", {str(repo.root): "TRUST_FOLDER"})
        self.recover("log", "decision", DECISION)
        if installed:
            self.recover("install", agent, "--guards")

    def recover(self, *words):
        return json.loads(self.run(sys.executable, "-m", "recovery", *words, "--json", **self.ours))

    def run(self, *command, **variables):
        done = subprocess.run(command, env=self.environment | variables, capture_output=True, timeout=180, **self.place)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def kill_while_it_sleeps(self, command):
        def has_begun():
            transcripts = (path.read_text(encoding="utf-8") for path in self.home.rglob("*.jsonl"))
            written = self.agent == "gemini" or any("sleep 60" in text for text in transcripts)
            return written and "sleep 60" in family(process.pid).values()

        process = subprocess.Popen(command, env=self.environment, **self.place)
        try:
            deadline = time.monotonic() + 120
            while not has_begun():
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.3)
        finally:
            for pid in family(process.pid) if process.poll() is None else []:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            process.wait()


def family(pid):
    """The command line of a process, and of all that it started, by id."""
    table = subprocess.run(["ps", "-Ao", "pid=,ppid=,args="], capture_output=True, encoding="utf-8", check=True).stdout
    rows = [row for line in table.splitlines() if len(row := line.split(None, 2)) == 3]
    found, generation = {}, {str(pid)}
    while generation:
        found |= {int(own): command for own, _, command in rows if own in generation}
        generation = {own for own, parent, _ in rows if parent in generation}
    return found


@pytest.mark.parametrize("agent", COMMANDS)
def test_the_brief_and_the_tools_reach_the_model(agent, user_home, repo, tmp_path):
    def reply(request):
        """Claude Code and Codex begin while the server is still connecting."""
        waiting = agent in PAUSES and len(api.requests) < 30 and not SEARCH_TOOL.search(json.dumps(request.body))
        return PAUSES[agent] if waiting else "It loads offline now."

    with MockApi(reply) as api:
        machine = Machine(agent, api, user_home, repo, tmp_path)
        machine.run(*COMMANDS[agent])

    assert DECISION in json.dumps(api.requests[0].body)
    assert SEARCH_TOOL.search(json.dumps(api.requests[-1].body)), api.requests[-1].tools

    report = machine.recover("--no-index")
    assert (report["session"]["ending"], report["session"]["damage"]) == ("finished", [])
    assert report["state"]["last_request"] == PROMPT
    session = read(Path(report["session"]["transcript"]))
    assert not session.unknown_types
    [record] = (machine.store / "records").glob("*.jsonl")
    assert DECISION not in record.read_text(encoding="utf-8")  # the brief does not come back as a turn

    machine.recover("uninstall", agent)
    assert not [
        path for path in AGENTS[agent].files() if path.exists() and "RECOVER_HOME" in path.read_text(encoding="utf-8")
    ]


def test_codex_skips_hooks_that_are_not_trusted(user_home, repo, tmp_path):
    with MockApi("Done.") as api:
        Machine("codex", api, user_home, repo, tmp_path).run("codex", "exec", PROMPT)
    assert DECISION not in json.dumps(api.requests[-1].body)


@pytest.mark.parametrize("agent", ["claude", "codex"])  # Gemini writes a call only with its result
def test_a_session_killed_in_a_tool_call_is_found(agent, user_home, repo, tmp_path):
    with MockApi(SLEEPS[agent], "Done.") as api:
        machine = Machine(agent, api, user_home, repo, tmp_path)
        machine.kill_while_it_sleeps(COMMANDS[agent])

    report = machine.recover("--no-index")
    session = report["session"]
    assert session["transcript"].startswith(str(user_home / f".{agent}"))
    assert (session["ending"], session["damage"]) == ("interrupted", [])
    assert "no result" in session["ending_detail"] and "sleep 60" in report["state"]["in_flight"]
    assert report["state"]["last_request"] == PROMPT


@pytest.mark.parametrize("agent", COMMANDS)
def test_the_stop_hook_asks_once_and_leaves_no_trace(agent, user_home, repo, tmp_path):
    weighed = "I used SQLite instead of Redis. It is because kiosks run offline. Prices must load at once."

    def reply(request):
        return "Recorded." if REQUEST_MARK in json.dumps(request.body) else weighed

    prompt = "Never use floats. Never call the network. Always keep cents."
    with MockApi(reply) as api:
        machine = Machine(agent, api, user_home, repo, tmp_path)
        write(machine.store / "config.toml", "as_you_go = true\n")
        machine.run(*COMMANDS[agent][:-1], prompt, RECOVER_IN_SCRIPTS="1")

    assert sum(REQUEST_MARK in json.dumps(request.body) for request in api.requests) == 1
    report = machine.recover("--no-index")
    assert report["session"]["ending"] == "finished"
    assert (report["state"]["last_request"], report["state"]["last_reply"]) == (prompt, weighed)
