"""`claude-cli` and `codex-cli` with small programs in place of the real ones."""

import json
import select
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from extractors.llm import open_model
from extractors.llm.model import ModelError, ModelUnavailableError, Reply, Request, Usage
from extractors.llm.providers import subscription

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are scripts with a #! line")
both = pytest.mark.parametrize("agent", ["claude", "codex"])

REQUEST = Request("List the decisions.", "naïve --words; $(stay) text", {"type": "object"})
LOGINS = {"claude": '{\n"loggedIn": true\n}', "codex": "Logged in using ChatGPT"}
KEY_LOGINS = {"claude": '{"loggedIn": true, "apiKeySource": "managed"}', "codex": "Logged in using an API key"}
ANSWERS = {
    "claude": [
        {
            "type": "result",
            "structured_output": {"items": []},
            "usage": {"input_tokens": 2, "cache_read_input_tokens": 5, "output_tokens": 3},
        }
    ],
    "codex": [
        {"type": "error", "message": "Reconnecting... 1/5"},
        {"type": "item.completed", "item": {"type": "agent_message", "text": '{"items": []}'}},
        {"type": "turn.completed", "usage": {"input_tokens": 7, "output_tokens": 3}},
    ],
}
PROGRAM = """#!{python} -S
import json, os, sys
if "status" in sys.argv:
    print({login!r})
elif "debug" in sys.argv:
    print('{{"models": [{{"slug": "m"}}]}}')
else:
    seen = dict(argv=sys.argv, stdin=sys.stdin.buffer.read().decode(), cwd=os.getcwd(), files=os.listdir())
    with open({seen!r}, "w") as file:
        json.dump(dict(seen, env=dict(os.environ)), file)
    {then}
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a stand-in alone on PATH, and gives the file where it notes how it was run."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def write(agent, then, login=None):
        seen = tmp_path / "seen.json"
        text = PROGRAM.format(python=sys.executable, login=login or LOGINS[agent], seen=str(seen), then=then)
        (tmp_path / agent).write_text(text, encoding="utf-8")
        (tmp_path / agent).chmod(0o755)
        return seen

    return write


def printing(events):
    return f"print('a warning', *map(json.dumps, {events!r}), sep='\\n')"


@both
def test_the_prompt_goes_on_stdin_in_an_empty_folder_with_no_keys(agent, install, monkeypatch):
    withheld = {"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_USE_BEDROCK", "OPENAI_API_KEY", "CODEX_API_KEY"}
    login = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}[agent]
    for name in (*withheld, login):
        monkeypatch.setenv(name, "set")
    noted = install(agent, printing(ANSWERS[agent]))

    assert open_model(f"{agent}-cli:big").answer(REQUEST) == Reply('{"items": []}', Usage(7, 3))

    seen = json.loads(noted.read_text(encoding="utf-8"))
    assert seen["stdin"] == REQUEST.user and "--model=big" in seen["argv"]
    assert seen["files"] == [] and not Path(seen["cwd"]).parent.exists()
    assert seen["env"].keys() & {*withheld, login} == {login}


@both
@pytest.mark.parametrize(
    ("said", "problem", "stops"),
    [
        ("You've hit your 5-hour limit\nresets 3pm", "at its usage limit .*limit resets 3pm", True),
        ("unexpected status 401 Unauthorized", "not logged in to a subscription. Run `.* login`", True),
        ("Prompt is too long", "too long", False),
        ("the sky fell", "failed .'the sky fell'", True),
    ],
)
def test_failures_in_plain_words(agent, install, said, problem, stops):
    event = (
        {"type": "result", "is_error": True, "result": said}
        if agent == "claude"
        else {"type": "error", "message": said}
    )
    install(agent, printing([event]))
    with pytest.raises(ModelError, match=problem) as raised:
        open_model(f"{agent}-cli").answer(REQUEST)
    assert isinstance(raised.value, ModelUnavailableError) == stops


@both
def test_missing_outdated_or_logged_in_with_a_key(agent, install):
    model = open_model(f"{agent}-cli")
    with pytest.raises(ModelUnavailableError, match=r"not on PATH\. Run `npm install"):
        model.answer(REQUEST)
    seen = install(agent, "pass", login=KEY_LOGINS[agent])
    with pytest.raises(ModelUnavailableError, match="not logged in to a subscription"):
        model.answer(REQUEST)
    assert not seen.exists()
    install(agent, "sys.exit('error: unknown option --new')")
    with pytest.raises(ModelUnavailableError, match="too old"):
        model.answer(REQUEST)


@pytest.mark.parametrize(("spec", "url"), [("claude-cli:--tools", None), ("codex-cli:a&b", None), ("codex-cli", "x")])
def test_bad_options(spec, url):
    with pytest.raises(ValueError, match=r"malformed|Leave out --base-url"):
        open_model(spec, url)


@pytest.mark.parametrize("ending", ["deadline", "killed"])
def test_no_descendant_outlives_the_call(install, monkeypatch, ending):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        # The connection stays open for as long as the stand-in or its child lives.
        hold = f"import socket, time; s = socket.create_connection({server.getsockname()}); os.fork(); time.sleep(90)"
        install("claude", hold)
        if ending == "deadline":
            monkeypatch.setattr(subscription, "DEADLINE_SECONDS", 2)
            with pytest.raises(ModelUnavailableError, match="did not answer in time"):
                open_model("claude-cli").answer(REQUEST)
            connection, _ = server.accept()
        else:
            code = (
                "from extractors.llm import model, open_model as m; m('claude-cli').answer(model.Request('', '', {}))"
            )
            with subprocess.Popen([sys.executable, "-c", code]) as caller:
                connection, _ = server.accept()
                caller.kill()
        with connection:
            assert select.select([connection], [], [], 30)[0] and connection.recv(1) == b""


def test_a_claude_that_skips_its_login_is_not_called_logged_out(install):
    install("claude", printing([{"type": "result", "is_error": True, "result": "Not logged in. Please run /login"}]))
    with pytest.raises(ModelUnavailableError, match="skips its login in print mode"):
        open_model("claude-cli").answer(REQUEST)
