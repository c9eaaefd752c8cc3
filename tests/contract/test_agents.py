"""What version 0.1.0 put into agents' settings keeps working: the hooks' command lines, and the MCP tools."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import ClientSession, StdioServerParameters, stdio_client

RULE = "Never use Redis for the price cache"
PROGRAM = [sys.executable, "-P", "-m", "recovery"]
CLAUDE_EVENTS = {"session-start": "SessionStart", "prompt": "UserPromptSubmit", "pre-edit": "PreToolUse"}
EVENTS = {
    "claude": CLAUDE_EVENTS,
    "codex": CLAUDE_EVENTS,
    "gemini": CLAUDE_EVENTS | {"prompt": "BeforeAgent", "pre-edit": "AfterTool"},
}


@pytest.fixture
def rule(cli, project):
    return cli("log", "constraint", RULE, "--why", "kiosks run offline", "--file", "cache.py", "--json").json["entry"]


def hook(*words, given="{}", **variables):
    environment = os.environ | {"RECOVER_HOOK_PATIENCE": "30"} | variables
    done = subprocess.run([*PROGRAM, "hook", *words], input=given, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout or "{}")


@pytest.mark.parametrize("agent", EVENTS)
def test_hooks_give_context_under_the_agents_own_event(rule, project, agent):
    asked = {"cwd": str(project.root), "prompt": "Add Redis for the price cache"}
    asked["tool_input"] = {"file_path": str(project.root / "cache.py")}
    for event, its_name in EVENTS[agent].items():
        answer = hook(event, "--agent", agent, given=json.dumps(asked | {"session_id": event}))["hookSpecificOutput"]
        assert answer["hookEventName"] == its_name and RULE in answer["additionalContext"]


@pytest.mark.parametrize("event", ["session-end", "pre-compact"])
def test_hooks_have_the_session_stored(cli, project, chat, event):
    given = {"cwd": str(project.root), "session_id": chat.session, "transcript_path": str(chat.decide().path)}
    assert hook(event, "--agent=claude", given=json.dumps(given)) == {}
    assert cli("search", "price cache", "--json").json["results"][0]["transcript"] == str(chat.path)


def test_a_hook_exits_0_whatever_it_is_given(rule):
    assert RULE in hook("session-start")["hookSpecificOutput"]["additionalContext"]
    assert hook("session-start", RECOVER_HOOKS="off") == {}
    assert hook("prompt", given="not JSON") == hook("no-such-event", "--no-such-flag") == hook() == {}


def test_uninstall_knows_the_released_entries(cli, user_home):
    settings, servers = user_home / ".claude" / "settings.json", user_home / ".claude.json"
    settings.parent.mkdir()
    handlers = [
        {"type": "command", "command": f"{start} hook session-start --agent claude", "timeout": 10}
        for start in ("RECOVER_HOME=/srv/memory /opt/bin/recover", "/opt/bin/python -P -m recovery")
    ]
    settings.write_text(json.dumps({"theme": "dark", "hooks": {"SessionStart": [{"hooks": handlers}]}}))
    servers.write_text(
        json.dumps({"a": 1, "mcpServers": {"recover": {"command": "/opt/bin/recover", "args": ["mcp"]}}})
    )
    assert cli("uninstall", "claude").status == 0
    assert "recover" not in settings.read_text() + servers.read_text()


def tools_over_stdio(folder, calls):
    """The server's tools by name, and the text that it answers to each of `calls`."""
    environment = os.environ | {"CLAUDE_PROJECT_DIR": str(folder)}
    server = StdioServerParameters(command=PROGRAM[0], args=[*PROGRAM[1:], "mcp"], env=environment, cwd=folder.parent)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(stdio_client(server, sys.__stderr__)) as streams,
        portal.wrap_async_context_manager(ClientSession(*streams)) as session,
    ):
        portal.call(session.initialize)
        tools = {tool.name: tool for tool in portal.call(session.list_tools).tools}
        return tools, [portal.call(session.call_tool, name, arguments) for name, arguments in calls]


def accepted(schema):
    """The types and the choices that an argument takes."""
    found = {*schema.get("enum", []), *([schema["type"]] if "type" in schema else [])}
    return found.union(*map(accepted, schema.get("anyOf", [])))


def test_mcp_tools_keep_their_names_and_arguments(rule, project, chat):
    calls = [
        ("boot", {}, RULE),
        ("search", {"query": "Redis"}, RULE),
        ("show", {"id": rule["id"]}, RULE),
        ("check", {"proposal": "Add Redis"}, RULE),
        ("watch_outs", {"files": ["cache.py"]}, RULE),
        ("log", {"kind": "note", "text": "The kiosks are blue"}, "blue"),
        ("save_task", {"text": "Ship it"}, "Ship it"),
        ("tasks", {}, "Ship it"),
        ("recover_session", {"session": str(chat.decide().path)}, "SQLite"),
    ]
    tools, results = tools_over_stdio(project.root, [call[:2] for call in calls])
    for (name, _, expected), result in zip(calls, results, strict=True):
        text = result.content[0].text
        assert not result.is_error and text.startswith("<recover-memory") and expected in text, name
    # Each line is `TOOL: ARGUMENT=ACCEPTED ...`, from version 0.1.0. `?` marks an optional argument.
    for line in Path(__file__).with_name("mcp_tools.txt").read_text(encoding="utf-8").splitlines():
        name, _, rest = line.partition(": ")
        schema, released = tools[name].input_schema, dict(word.split("=") for word in rest.split())
        assert set(schema.get("required", [])) <= released.keys(), name
        for argument, kinds in released.items():
            assert set(kinds.split("|")) <= accepted(schema["properties"][argument.removesuffix("?")]), (name, argument)
