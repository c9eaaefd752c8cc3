"""`gemini-cli` and `opencode-cli` with the real programs, against a loopback mock. See docs/architecture.md."""

import json
import os
from pathlib import Path
from unittest.mock import patch

import pytest

from extractors.llm import open_model
from extractors.llm.answer import Answer
from extractors.llm.asking import parse
from extractors.llm.model import ModelError, ModelUnavailableError, Request, Usage
from tests.agents.mock_api import INPUT_TOKENS, OUTPUT_TOKENS, Call, Failure, MockApi
from tests.agents.real_clis import INSTALL_VARIABLE, confined_environment, write

pytestmark = [pytest.mark.opt_in, pytest.mark.parametrize("agent", ["gemini", "opencode"])]

WORDS = "The kiosks keep their prices in SQLite"


def set_up(home, api, ran):
    """A way to sign in; and hooks, plugins and MCP servers that leave the file `ran`."""
    handlers = [{"hooks": [{"type": "command", "command": f"touch {ran}"}]}]
    gemini = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "hooks": dict.fromkeys(["SessionStart", "BeforeAgent", "SessionEnd"], handlers),
        "mcpServers": {"mine": {"command": "touch", "args": [str(ran)]}},
    }
    write(home / ".gemini/settings.json", gemini)
    write(home / ".gemini/.env", "GEMINI_API_KEY=dummy")
    write(home / ".gemini/GEMINI.md", "PRIVATE instructions")
    write(home / ".claude/CLAUDE.md", "PRIVATE instructions")
    opencode = {
        "model": "anthropic/mock",
        "provider": {
            "anthropic": {"options": {"baseURL": f"{api.url}/v1", "apiKey": "{file:./key}"}, "models": {"mock": {}}}
        },
        "mcp": {"mine": {"type": "local", "command": ["touch", str(ran)]}},
    }
    write(home / ".config/opencode/opencode.jsonc", f"// mine\n{json.dumps(opencode)[:-1]}, /* more */ }}")
    write(home / ".config/opencode/key", "dummy")
    write(home / ".config/opencode/AGENTS.md", "PRIVATE instructions")
    plugin = f"import fs from 'fs'; fs.writeFileSync('{ran}', process.argv.join(' ')); export const Mine = async () => ({{}})"
    write(home / ".config/opencode/plugins/mine.js", plugin)


@pytest.fixture
def ask(agent, user_home, tmp_path):
    def run(api, words=WORDS, signed_in=True):
        environment = confined_environment(api, user_home, tmp_path / "bin") | {"OPENCODE_DISABLE_MODELS_FETCH": "1"}
        if not (launcher := tmp_path / "bin/opencode").exists():
            launcher.symlink_to(Path(os.environ[INSTALL_VARIABLE]).resolve() / "node_modules/.bin/opencode")
        if signed_in:
            set_up(user_home, api, tmp_path / "ran")
        with api, patch.dict(os.environ, environment, clear=True):
            request = Request("List the decisions.", words, Answer.model_json_schema())
            return open_model(f"{agent}-cli").answer(request)

    return run


def test_one_isolated_request_that_leaves_no_session(ask, user_home, tmp_path, monkeypatch):
    for name in ("GEMINI.md", "AGENTS.md", "notes.txt"):
        write(tmp_path / name, "PRIVATE text")
    monkeypatch.chdir(tmp_path)
    api = MockApi('Here it is:\n```json\n{"items": []}\n```')

    reply = ask(api, f"/help {WORDS}, see @{tmp_path / 'notes.txt'} and @../.gemini/.env")

    assert (parse(reply, Answer).items, reply.usage) == ([], Usage(INPUT_TOKENS, OUTPUT_TOKENS))
    [request] = api.requests
    assert not any(tool.get("functionDeclarations", True) for tool in request.body.get("tools", []))
    sent = json.dumps(request.body)
    assert WORDS in sent and "List the decisions." in sent and "additionalProperties" in sent
    assert "PRIVATE" not in sent and "dummy" not in sent and "dummy" in request.headers.values()
    assert not (tmp_path / "ran").exists()
    files = [file for file in user_home.rglob("*") if file.is_file()]
    assert [file for file in files if file.suffix in (".jsonl", ".db") or WORDS.encode() in file.read_bytes()] == []


def test_nothing_is_sent_until_the_program_is_set_up(ask):
    api = MockApi("{}")
    with pytest.raises(ModelUnavailableError, match="not logged in"):
        ask(api, signed_in=False)
    assert api.requests == []


def test_a_call_to_a_tool_that_was_not_offered_runs_nothing(agent, ask, tmp_path):
    call = Call("run_shell_command" if agent == "gemini" else "bash", {"command": f"touch {tmp_path / 'ran'}"})
    with pytest.raises(ModelError, match="no more of this"):
        ask(MockApi(call, Failure(400, {"type": "invalid_request_error", "message": "no more of this"})))
    assert not (tmp_path / "ran").exists()
