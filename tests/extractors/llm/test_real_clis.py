"""`claude-cli` and `codex-cli` with the real programs, against a loopback mock. See docs/architecture.md."""

import json
import os
from unittest.mock import patch

import pytest

from extractors.llm import open_model
from extractors.llm.answer import Answer
from extractors.llm.model import ModelError, ModelUnavailableError, Request, Usage
from tests.agents.mock_api import INPUT_TOKENS, OUTPUT_TOKENS, Call, Failure, MockApi
from tests.agents.real_clis import confined_environment, log_in, write

pytestmark = [pytest.mark.opt_in, pytest.mark.parametrize("agent", ["claude", "codex"])]

WORDS = "The kiosks keep their prices in SQLite"
SCHEMA = Answer.model_json_schema()
NOTHING = Answer(items=[]).model_dump()
ANSWERS = {"claude": Call("StructuredOutput", NOTHING), "codex": json.dumps(NOTHING)}
OWN_TOOLS = {"claude": ["StructuredOutput"], "codex": []}
KEYS = dict.fromkeys(["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "CODEX_API_KEY"], "sk-billed")


@pytest.fixture
def ask(user_home, tmp_path):
    def run(api, spec, words=WORDS):
        environment = confined_environment(api, user_home, tmp_path / "bin") | KEYS
        with api, patch.dict(os.environ, environment, clear=True):
            return open_model(spec).answer(Request("List the decisions.", words, SCHEMA))

    return run


def customise(home, ran):
    """Hooks and MCP servers that leave the file `ran`, a key in the settings, and personal instructions."""
    handlers = [{"hooks": [{"type": "command", "command": f"touch {ran}"}]}]
    hooks = dict.fromkeys(["SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"], handlers)
    write(home / ".claude/settings.json", {"hooks": hooks, "env": KEYS})
    write(home / ".claude.json", {"mcpServers": {"mine": {"command": "touch", "args": [str(ran)]}}})
    write(home / ".claude/CLAUDE.md", "PRIVATE instructions")
    write(home / ".codex/hooks.json", {"hooks": hooks})
    write(home / ".codex/config.toml", f'notify=["touch","{ran}"]\n[mcp_servers.mine]\ncommand="touch"\nargs=["{ran}"]')


def test_one_isolated_request_that_leaves_no_session(agent, ask, user_home, tmp_path, monkeypatch):
    token = log_in(user_home)
    customise(user_home, tmp_path / "ran")
    for name in ("CLAUDE.md", "AGENTS.md", "notes.txt"):
        write(tmp_path / name, "PRIVATE text")
    monkeypatch.chdir(tmp_path)
    api = MockApi(ANSWERS[agent])

    reply = ask(api, f"{agent}-cli", f"{WORDS}, see @{tmp_path / 'notes.txt'}")

    assert (json.loads(reply.text), reply.usage) == (NOTHING, Usage(INPUT_TOKENS, OUTPUT_TOKENS))
    [request] = api.requests
    assert request.tools == OWN_TOOLS[agent]
    if agent == "claude":
        assert request.body["tools"][0]["input_schema"] == SCHEMA
    else:
        assert request.body["text"]["format"].items() >= {"strict": True, "schema": SCHEMA}.items()
    sent = json.dumps(request.body)
    assert WORDS in sent and "List the decisions." in sent and "PRIVATE" not in sent
    assert request.headers["authorization"] == f"Bearer {token}" and "sk-billed" not in str(request.headers)
    assert not (tmp_path / "ran").exists()
    files = [file for file in user_home.rglob("*") if file.is_file()]
    assert [file for file in files if file.suffix == ".jsonl" or WORDS.encode() in file.read_bytes()] == []


def test_no_usage_credits_and_no_need_of_a_deprecated_flag(agent, user_home, tmp_path):
    token, api = log_in(user_home), MockApi(ANSWERS[agent])
    environment = confined_environment(api, user_home, tmp_path / "bin")
    launcher = tmp_path / "bin/codex"
    refusal = """case "$*" in *--config=*) echo "error: unexpected argument '--config' found" >&2; exit 2;; esac"""
    launcher.write_text(launcher.read_text(encoding="utf-8").replace("\n", f"\n{refusal}\n", 1), encoding="utf-8")
    with api, patch.dict(os.environ, environment, clear=True):
        open_model(f"{agent}-cli").answer(Request("List the decisions.", WORDS, SCHEMA))
    [request] = api.requests
    assert (request.tools, request.headers["authorization"]) == (OWN_TOOLS[agent], f"Bearer {token}")
    if agent == "claude":
        assert "sonnet" in request.body["model"] and "context-1m" not in request.headers["anthropic-beta"]


def test_a_named_model_gets_no_tools_either(agent, ask, user_home):
    log_in(user_home)
    api = MockApi(ANSWERS[agent])
    ask(api, f"{agent}-cli:next-years-model")
    assert [(r.body["model"], r.tools) for r in api.requests] == [("next-years-model", OWN_TOOLS[agent])]


@pytest.mark.parametrize("stored_key", [False, True])
def test_nothing_is_sent_without_a_subscription(agent, ask, user_home, stored_key):
    if stored_key:
        write(user_home / ".claude.json", {"primaryApiKey": "sk-ant-billed"})
        write(user_home / ".codex/auth.json", {"OPENAI_API_KEY": "sk-billed-0123456789"})
    api = MockApi(ANSWERS[agent])
    with pytest.raises(ModelUnavailableError, match="not logged in to a subscription"):
        ask(api, f"{agent}-cli")
    assert api.requests == []


def test_usage_limit(agent, ask, user_home):
    log_in(user_home)
    headers = {"status": "rejected", "representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in headers.items()}
    api = MockApi(Failure(429, {"type": "usage_limit_reached", "message": "no"}, headers))
    with pytest.raises(ModelUnavailableError, match="at its usage limit"):
        ask(api, f"{agent}-cli")
    assert len(api.requests) == 1


def test_a_call_to_a_tool_that_was_not_offered_runs_nothing(agent, ask, user_home, tmp_path):
    log_in(user_home)
    command = f"touch {tmp_path / 'ran'}"
    call = Call("Bash", {"command": command}) if agent == "claude" else Call("exec_command", {"cmd": command})
    with pytest.raises(ModelError):
        ask(MockApi(call, Failure(400, {"message": "stop"})), f"{agent}-cli")
    assert not (tmp_path / "ran").exists()
