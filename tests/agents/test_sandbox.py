"""The shell commands inside Codex's sandbox, which makes the store read-only and denies sockets."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agents.mock_api import MockApi
from tests.agents.real_clis import INSTALL_VARIABLE
from tests.agents.test_real_agents import DECISION, Machine


def test_a_search_without_sockets_fails_at_once_and_frees_the_index(cli, chat, repo, monkeypatch):
    def denied():
        raise PermissionError(1, "Operation not permitted")

    monkeypatch.chdir(repo.root)
    cli(chat.decide().path, "--no-index")
    with monkeypatch.context() as sandbox:
        sandbox.setattr(socket, "socketpair", denied)
        refused = cli("search", "price cache")
    assert refused.status == 1 and "MCP tools" in refused.err
    assert "SQLite" in cli("search", "price cache").out


@pytest.mark.opt_in
def test_in_the_real_sandbox_commands_read_or_point_to_the_tools(user_home, repo, chat, tmp_path):
    def sandboxed(*words, settings=()):
        command = [codex, "sandbox", *settings, "--", sys.executable, "-m", "recovery", *words]
        environment = machine.environment | machine.ours
        done = subprocess.run(command, env=environment, capture_output=True, timeout=120, **machine.place)
        return done.returncode, done.stdout + done.stderr

    with MockApi("Unused.") as api:
        machine = Machine("codex", api, user_home, repo, tmp_path)
        codex = Path(os.environ[INSTALL_VARIABLE]).resolve() / "node_modules/.bin/codex"
        machine.recover("log", "ruled_out", "Redis for the price cache")
        session = machine.recover(str(chat.decide().path), "--no-index")["session"]["id"]
        for words, status, text in [
            (["boot"], 0, DECISION),
            (["show", session], 0, "SQLite"),
            (["check", "Use Redis for the price cache"], 3, "CONFLICT"),
            (["search", "prices"], 1, "MCP tools"),
            (["log", "note", "The kiosks are blue"], 1, "MCP tools"),
        ]:
            code, said = sandboxed(*words)
            assert code == status and text in said, said
        writable = [
            "-c",
            "sandbox_mode=workspace-write",
            "-c",
            f'sandbox_workspace_write.writable_roots=["{machine.store}"]',
        ]
        code, said = sandboxed("search", "prices", settings=writable)
        assert code == 1 and "local socket" in said, said
