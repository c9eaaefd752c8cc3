"""`recover setup`, with a PATH, keys and servers that the tests supply."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from recovery.agents.install.edits import installed
from recovery.agents.install.entries import AGENTS
from recovery.agents.setup import servers
from recovery.core.config import Config, load_config
from tests.contract.test_schemas import validate

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-in scheduler is cron")


@pytest.fixture
def crontab(programs, tmp_path):
    table = tmp_path / "table"
    table.touch()
    programs("crontab")
    (tmp_path / "bin/crontab").write_text(
        f'#!/bin/sh\nif [ "$1" = -l ]; then /bin/cat "{table}"; else /bin/cat > "{table}"; fi\n'
    )
    return table


@pytest.fixture
def server():
    """Gives the address of a server that answers with this body."""
    started = []

    def start(body):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *_):
                pass

        started.append(HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=started[-1].serve_forever, args=(0.01,), daemon=True).start()
        return f"127.0.0.1:{started[-1].server_port}"

    yield start
    for each in started:
        each.shutdown()
        each.server_close()


def models(*names):
    return json.dumps({"data": [{"id": name} for name in names]})


def dies(chat):
    chat.decide()
    chat.add("assistant", [{"type": "tool_use", "id": "last", "name": "Bash", "input": {"command": "pytest"}}])


def test_yes_sets_up_spends_nothing_and_ends_on_the_project(cli, programs, crontab, session, monkeypatch):
    sent = programs("claude")
    session(2, dies)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
    status, out, _ = cli("setup", "--yes")
    assert (status, load_config(), sent.exists()) == (0, Config(), False), out
    assert installed(AGENTS["claude"]).server
    assert " index" in crontab.read_text() and "--model" not in crontab.read_text()
    assert "ANTHROPIC_API_KEY" in out and "made-up-key" not in out
    for said in ("recover uninstall claude", "has 1 stored session", "stops in mid-turn", "Catch up on this project"):
        assert said in out


def test_a_second_run_keeps_what_the_user_chose(cli, programs, crontab, session):
    programs("claude")
    cli("setup", "--yes", "--no-index", "--as-you-go", "--model", "claude-cli")
    cli("install", "claude", "--guards")
    cli("schedule", "--install", "--at", "05:00")
    before = load_config(), installed(AGENTS["claude"]), crontab.read_text()
    again = cli("setup", "--yes", "--no-index", "--json").json
    validate("setup", again)
    assert before == (load_config(), installed(AGENTS["claude"]), crontab.read_text())
    assert (before[0].model, before[0].as_you_go) == ("claude-cli", True)
    assert [cli(*command.split()[1:]).status for command in again["undo"]] == [0, 0, 0]
    assert (load_config(), installed(AGENTS["claude"]).events, crontab.read_text()) == (Config(), [], "")


def test_the_questions(terminal, programs, crontab, session, server, monkeypatch):
    programs("codex")
    address = server(models("nomic-embed-text", "big:cloud", "qwen3:8b"))
    monkeypatch.setenv("OLLAMA_HOST", address)
    replies = [("Enter for 1]", "2\n"), ("plan. [y/N]", "y\n"), ("Codex? [Y/n]", "\n"), ("night? [Y/n]", "\n")]
    status, shown = terminal("setup", "--no-index", replies=[*replies, ("that job? [y/N]", "\n")])
    assert status == 0, shown
    config = load_config()
    assert (config.model, config.base_url, config.as_you_go) == ("openai:qwen3:8b", f"http://{address}/v1", True)
    assert installed(AGENTS["codex"]).server
    assert " index" in crontab.read_text() and "--model" not in crontab.read_text()


def test_the_nightly_job_reads_with_a_key_when_told_to(cli, crontab, session, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
    status, out, _ = cli("setup", "--yes", "--no-index", "--model", "anthropic", "--read-nightly")
    assert status == 0, out
    assert "--model anthropic" in crontab.read_text() and "made-up-key" not in crontab.read_text() + out


def test_a_key_in_a_file_is_found(cli, programs, session, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY_FILE", str(tmp_path / "key"))
    assert cli("setup", "--dry-run", "--json").json["found"]["keys"] == {"openai": "OPENAI_API_KEY_FILE"}


def test_a_dry_run_and_a_run_with_nobody_to_ask_change_nothing(cli, programs, crontab, session, user_home, home):
    programs("gemini")
    assert cli("setup").status == 2
    planned = cli("setup", "--dry-run", "--model", "anthropic", "--read-nightly", "--json").json
    assert (planned["applied"], planned["choices"]["install"]) == (False, ["gemini"])
    assert planned["done"][-1].endswith("recover schedule --install --model anthropic")
    assert (list(user_home.iterdir()), home.exists(), crontab.read_text()) == ([], False, "")


@pytest.mark.parametrize(
    "words", ["--model claude-cli --read-nightly", "--read-nightly", "--model nonesuch", "--base-url http://127.0.0.1"]
)
def test_wrong_flags_change_nothing(cli, programs, session, home, words):
    assert (cli("setup", "--yes", *words.split()).status, home.exists()) == (2, False)


def test_one_agents_broken_settings_do_not_stop_the_rest(cli, programs, session, user_home):
    programs("claude"), programs("codex")
    (user_home / ".claude").mkdir()
    (user_home / ".claude/settings.json").write_text("{")
    ran = cli("setup", "--yes", "--no-index", "--json")
    assert (ran.status, ran.json["installed"], len(ran.json["problems"])) == (1, ["Codex"], 1)


@pytest.mark.parametrize("body", ["<html>", "[]", '{"data": [{"id": 1}]}', models("bad\x1b[2Jname")])
def test_another_kind_of_server_is_not_listed(server, body):
    host, port = server(body).split(":")
    assert servers.server_at(host, int(port)) is None


def test_only_loopback_addresses_are_listed(monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", "models.invalid:11434")
    monkeypatch.setenv("RECOVER_LOCAL_SERVERS", "0.0.0.0:7, http://localhost:7/v1 [::1]:9 localhost:port")
    places, notes = servers.addresses()  # it only parses
    assert (places, len(notes)) == ([("127.0.0.1", 7), ("::1", 9)], 2)
