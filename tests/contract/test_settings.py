"""The environment variables and config keys of version 0.1.0 keep their effect."""

import json
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

pytestmark = pytest.mark.usefixtures("project")


@pytest.fixture
def configure(home):
    home.mkdir(mode=0o700)
    return lambda text: (home / "config.toml").write_text(text, encoding="utf-8")


@pytest.fixture
def server():
    """A model's server on loopback that refuses every request, and notes its key."""

    class Refusing(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            listening.keys.append(self.headers["Authorization"])
            self.send_error(401)

    with HTTPServer(("127.0.0.1", 0), Refusing) as listening:
        listening.keys, listening.url = [], f"http://127.0.0.1:{listening.server_port}/v1"
        threading.Thread(target=listening.serve_forever, daemon=True).start()
        yield listening
        listening.shutdown()


@pytest.mark.skipif(sys.platform != "linux", reason="the default is the platform's")
def test_where_the_store_is(cli, home, user_home, tmp_path, monkeypatch):
    def holds_the_log(folder):
        return cli("log", "note", "The kiosks are blue").status == 0 and list(folder.glob("log/*.jsonl"))

    assert holds_the_log(home)
    monkeypatch.delenv("RECOVER_HOME")
    assert holds_the_log(user_home / ".local" / "share" / "recover")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    assert holds_the_log(tmp_path / "data" / "recover")


def test_recover_config_and_redact_patterns(cli, tmp_path, monkeypatch):
    (tmp_path / "other.toml").write_text("redact_patterns = ['acme_[0-9]+']")
    monkeypatch.setenv("RECOVER_CONFIG", str(tmp_path / "other.toml"))
    text = cli("log", "note", "The door code is acme_123", "--json").json["entry"]["text"]
    assert text.startswith("The door code is") and "acme_123" not in text


def test_exclude(cli, configure, chat, project):
    configure(f"exclude = [{json.dumps(str(project.root))}]")
    summary = cli("index", chat.decide().path, "--jobs", 1, "--json").json
    assert (summary["indexed"], summary["skipped"]) == (0, 1)


@pytest.mark.parametrize(
    "cap", ["max_tokens = 1", 'max_cost = 0.000001\n[prices]\n"openai:local" = { input = 2, output = 10 }']
)
def test_a_cap_stops_the_configured_model(cli, configure, chat, server, cap):
    configure(f'model = "openai:local"\nbase_url = "{server.url}"\n{cap}')
    outcome = cli(chat.decide().path, "--no-index", "--json")
    assert (outcome.status, outcome.json["complete"], server.keys) == (1, False, [])


def test_the_configured_server_gets_recover_api_key(cli, configure, chat, server, monkeypatch):
    configure(f'model = "openai:local"\nbase_url = "{server.url}"')
    monkeypatch.setenv("RECOVER_API_KEY", "dummy")
    assert cli(chat.decide().path, "--no-index").status == 1
    assert set(server.keys) == {"Bearer dummy"}


@pytest.mark.parametrize(
    ("variable", "sample", "place"),
    [
        ("CLAUDE_CONFIG_DIR", "claude-code.jsonl", "projects/a/b.jsonl"),
        ("CODEX_HOME", "codex.jsonl", "sessions/2026/03/04/rollout-a.jsonl"),
        ("GEMINI_CLI_HOME", "gemini.jsonl", ".gemini/tmp/a/chats/session-a.jsonl"),
        ("COPILOT_HOME", "copilot.jsonl", "session-state/a/events.jsonl"),
        ("CURSOR_CONFIG_DIR", "cursor.jsonl", "projects/a/agent-transcripts/b.jsonl"),
        ("PI_CODING_AGENT_DIR", "pi.jsonl", "sessions/a/b.jsonl"),
        ("AIDER_CHAT_HISTORY_FILE", "aider.md", ""),
    ],
)
def test_an_agents_own_variable_says_where_its_sessions_are(
    cli, samples, tmp_path, monkeypatch, variable, sample, place
):
    path = tmp_path / "moved" / place
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(samples / "formats" / sample, path)
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    assert {each["session"]["transcript"] for each in cli("triage", "--all", "--json").json["sessions"]} == {str(path)}
