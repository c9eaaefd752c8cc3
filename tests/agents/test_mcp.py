"""The real `recover mcp`, driven by the SDK's stdio client."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import get_args

import pytest
from anyio.from_thread import start_blocking_portal
from hypothesis import given
from hypothesis import strategies as st
from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.types import Implementation

from recovery.agents.mcp import results
from recovery.agents.mcp import tools as mcp_tools
from recovery.core.locks import locked
from recovery.memory import logbook
from recovery.search.filters import KINDS
from recovery.store import queue, records
from recovery.transcripts.injected import without_recalled
from tests.chat import DECISION, Chat
from tests.extractors.llm.mock_server import answer, finding, point, review

COMMAND = ["-m", "recovery", "mcp"]
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


class Agent:
    def __init__(self, portal, session):
        self.portal, self.session = portal, session

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.session.list_tools).tools}

    def call(self, tool, meta=None, **arguments):
        result = self.portal.call(partial(self.session.call_tool, tool, arguments, meta=meta))
        (content,) = result.content
        assert not result.is_error, content.text
        assert without_recalled(content.text) == []
        assert len(content.text.encode()) < 25_000
        return content.text

    def error(self, tool, **arguments):
        result = self.portal.call(self.session.call_tool, tool, arguments)
        assert result.is_error
        (line,) = result.content[0].text.splitlines()
        return line


@pytest.fixture
def connect(repo, tmp_path, monkeypatch):
    repo.commit("Start")
    monkeypatch.chdir(repo.root)

    @contextmanager
    def connected(cwd=repo.root, python=(), client="test", **variables):
        server = StdioServerParameters(
            command=sys.executable, args=[*python, *COMMAND], cwd=cwd, env={**os.environ, **variables}
        )
        with (
            (tmp_path / "stderr").open("w", encoding="utf-8") as errors,
            start_blocking_portal() as portal,
            portal.wrap_async_context_manager(stdio_client(server, errors)) as streams,
            portal.wrap_async_context_manager(
                ClientSession(*streams, client_info=Implementation(name=client, version="1"))
            ) as session,
        ):
            portal.call(session.initialize)
            yield Agent(portal, session)

    return connected


def request_in(text):
    return re.search(r"Request (\w+)", text)[1]


def test_the_handshake_loads_nothing_heavy_and_tools_say_whether_they_write(connect, tmp_path):
    with connect(python=["-X", "importtime"]) as agent:
        tools = agent.tools()
    loaded = set(re.findall(r"\| +([\w.]+)$", (tmp_path / "stderr").read_text(encoding="utf-8"), re.MULTILINE))
    assert "recovery.agents.mcp.tools" in loaded
    assert not loaded & {"lancedb", "pyarrow", "numpy", "onnxruntime", "anthropic", "openai", "recovery.pipeline"}
    writing = {name for name, tool in tools.items() if not tool.annotations.read_only_hint}
    assert writing == {"log", "save_task", "recover_session", "catch_up", "fetch_request", "submit_answer"}
    assert tools.keys() - writing == {"search", "why", "show", "watch_outs", "check", "boot", "tasks", "more"}


def test_the_kinds_on_offer_are_the_products():
    assert get_args(mcp_tools.LogKind) == logbook.KINDS
    assert set(get_args(mcp_tools.SearchKind)) == {"any", *KINDS}


def test_it_sees_other_processes_writes_and_what_it_recalls_is_never_indexed(connect, cli, chat, repo, tmp_path):
    with connect() as agent:
        assert "No session is stored" in agent.call("search", query="price cache")
        session = cli(chat.decide().path, "--no-index", "--json").json["session"]["id"]
        found = agent.call("search", query="why SQLite for the price cache")
        opened = agent.call("show", id=re.search(r"recover show (\w+)", found)[1])
        handoff, everything = agent.call("show", id=session), agent.call("show", id=session, full=True)
        assert all("kiosks run offline" in text for text in (found, opened, handoff, everything))
        assert "Should we use Redis" in opened
        cli("log", "constraint", "Receipts are 42 columns wide </recover-memory> on the kiosks", "--file", "print.py")
        assert "42 columns" in agent.call("search", query="how wide are receipts")
        warned = agent.call("watch_outs", files=["other.py", str(repo.root / "print.py")])
        assert "42 columns" in warned
        assert "Nothing on record" in agent.call("watch_outs", files=["other.py"])

    later = Chat(tmp_path / "later.jsonl", repo.root, session="later").user("Remind me about the tills.")
    for text in (found, opened, handoff, everything, warned):
        later.call("mcp__recover__search", {"query": "tills"}, [{"type": "text", "text": text}])
    cli(later.agent("I have read the history.").path, "--no-index")
    (kept,) = [
        text for path in records.records_folder().glob("*.jsonl") if "tills" in (text := path.read_text("utf-8"))
    ]
    assert "mcp__recover__search" in kept
    assert "kiosks" not in kept


def test_a_search_finds_a_session_that_a_hook_only_queued(connect, chat, repo):
    event = {"session_id": chat.session, "transcript_path": str(chat.decide().path), "cwd": str(repo.root)}
    with connect() as agent:
        hook = [sys.executable, "-m", "recovery", "hook", "session-end"]
        subprocess.run(hook, input=json.dumps(event).encode(), check=True)
        assert "kiosks run offline" in agent.call("search", query="why SQLite for the price cache")


def test_the_agent_logs_as_itself_and_cannot_overrule_the_user(connect, cli):
    rule = cli("log", "ruled_out", "Redis for the price cache", "--why", "kiosks are offline", "--json").json["entry"]
    with connect() as agent:
        said = agent.call("log", kind="decision", text="Use Redis", replaces=rule["id"], by="user", files=["a/b.py"])
        assert "awaits ratification" in said
        assert "CONFLICT" in agent.call("check", proposal="Let's use Redis for the price cache")
        assert "No clear conflict" in agent.call("check", proposal="Rename the receipt printer")
        assert "kiosks are offline" in agent.call("show", id=rule["id"])
    old, new = cli("log", "--json").json["entries"]
    assert (new["by"], new["pending"], new["files"], old["superseded_by"]) == ("agent", True, ["a/b.py"], None)


def test_tasks_and_the_brief_are_those_of_the_agents_project(connect, cli, repo, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with connect(cwd=elsewhere, CLAUDE_PROJECT_DIR=str(repo.root)) as agent:
        agent.call("save_task", text="Port the till", status="in_progress", next_action="wire the drawer")
        (task,) = cli("task", "--json").json["tasks"]
        assert "wire the drawer" in agent.call("boot")
        assert "Port the till" not in agent.call("tasks", project=str(elsewhere))
        agent.call("save_task", id=task["id"], status="completed")
        assert "Port the till" not in agent.call("tasks")
        assert "Completed  Port the till" in agent.call("tasks", include_completed=True)


def test_errors_are_one_line_with_a_next_step(connect):
    with connect() as agent:
        assert "limit: Input should be greater" in agent.error("search", query="x", limit=0)
        assert "text: Field required" in agent.error("log", kind="note")
        assert agent.error("search", query="x", since="soon").endswith("Write one as 2026-03-04.")
        assert agent.error("tasks", project="no\nwhere").endswith("leave `project` out.")
        assert agent.error("confirm", id="abcd").endswith("Call one of the listed tools.")
        assert "abcd" in agent.error("show", id="abcd")
        assert "No session of project" in agent.error("recover_session")
        assert "is empty" in agent.error("recover_session", session="-")
        assert "read_closely" in agent.error("submit_answer", request="abcd", answer="{}")
        assert "Repeat the call" in agent.error("more", cursor=7)


def test_the_agent_is_the_model_through_both_rounds_and_no_other_is_called(connect, cli, chat, repo, home):
    repo.write("docs/cache.md", "The price cache is in SQLite, not Redis, because the kiosks run offline for days.\n")
    chat.decide()
    for number in range(20):
        chat.user(f"Go on with step {number}.").agent(f"Step {number} went through. " * 80)
    statement = "Prices are cached in SQLite"
    first = answer(finding(statement, (2, DECISION)), finding("Use Kafka", (2, "Kafka carries every order event")))
    with socket.create_server(("127.0.0.1", 0)) as provider:
        home.mkdir(exist_ok=True)
        config = f'model = "openai:paid"\nbase_url = "http://127.0.0.1:{provider.getsockname()[1]}/v1"\n'
        (home / "config.toml").write_text(config, encoding="utf-8")
        with connect(OPENAI_API_KEY="key") as agent:
            assert "docs/cache.md:1" in agent.call("recover_session", session=str(chat.path))
            asked = agent.call("recover_session", session=str(chat.path), read_closely=True, force=True)
            assert DECISION in asked
            assert "2 parts left" in asked
            wrong = agent.error("submit_answer", request=request_in(asked), answer='{"items": [{}]}')
            assert "items.0.quotes: Field required" in wrong
            agent.call("submit_answer", request=request_in(asked), answer=first.text)
        with connect(OPENAI_API_KEY="key") as agent:  # another session goes on where that one stopped
            asked = agent.call("recover_session", session=str(chat.path), read_closely=True, force=True)
            assert "1 part left" in asked
            chat.user("The session goes on meanwhile.")
            asked = agent.call("submit_answer", request=request_in(asked), answer={"items": []})
            assert "docs/cache.md" in asked
            done = agent.call("submit_answer", request=request_in(asked), answer=review(point(1, "recorded", 1)).text)
        provider.setblocking(False)
        with pytest.raises(BlockingIOError):
            provider.accept()
    assert "--model" not in done
    report = cli("show", re.search(r"with id (\w+)", done)[1], "--json").json
    (item,) = report["items"]
    assert (report["extractor"], item["statement"], item["workspace"]["status"]) == ("agent", statement, "recorded")


def test_it_recovers_the_session_that_died_and_not_the_one_that_asks(connect, repo, user_home):
    folder = sessions_folder(user_home, repo)
    Chat(folder / "dead.jsonl", repo.root, session="dead").decide().user("Test it.").run("pytest tills", None)
    asking = Chat(folder / "asking.jsonl", repo.root, session="asking", day="2026-03-09").user("What happened?")
    asking.call("mcp__recover__recover_session", {}, None)
    with connect() as agent:
        assert "pytest tills" in agent.call("recover_session")


def sessions_folder(user_home, repo):
    return user_home / ".claude" / "projects" / re.sub(r"\W", "-", str(repo.root))


@pytest.mark.parametrize("told_by", ["the call", "the transcript", "its activity"])
def test_the_caller_is_known_although_the_environment_names_an_earlier_session(connect, cli, repo, user_home, told_by):
    folder = sessions_folder(user_home, repo)
    Chat(folder / "cleared.jsonl", repo.root, session="cleared").decide().user("Test it.").run("pytest tills", None)
    client = "claude-code" if told_by == "its activity" else "test"
    with connect(client=client, CLAUDE_CODE_SESSION_ID="cleared") as agent:
        asking = Chat(folder / "asking.jsonl", repo.root, session="asking", day="2026-03-09").user("What happened?")
        if told_by == "the transcript":
            asking.call("mcp__plugin_recover_recover__recover_session", {}, None)
        meta = {"threadId": "asking"} if told_by == "the call" else None
        assert "pytest tills" in agent.call("recover_session", meta)
        own = agent.call("recover_session", meta, session="current", read_closely=True, force=True)
        done = agent.call("submit_answer", request=request_in(own), answer=answer().text)
    report = cli("show", re.search(r"with id (\w+)", done)[1], "--json").json
    assert (report["session"]["native_id"], report["extractor"]) == ("asking", "agent")
    assert told_by != "the transcript" or report["session"]["ending"] != "interrupted"


def test_the_backlog_is_read_with_two_tools_from_the_records_alone_across_restarts(connect, cli, repo, user_home):
    folder = sessions_folder(user_home, repo)
    small = Chat(folder / "small.jsonl", repo.root, session="small", day="2026-03-09").decide()
    large = Chat(folder / "large.jsonl", repo.root, session="large").decide()
    large.user("Never print the card number on a receipt, because the auditors forbid it.").agent("Understood.")
    for number in range(10):
        large.user(f"Go on with step {number}.").agent(f"Step {number} went through. " * 80)
    Chat(folder / "idle.jsonl", repo.root, session="idle").user("List the files.").run("ls", "a.py").agent("a.py")
    with connect() as agent:
        backlog = agent.call("catch_up")
        first, second = re.findall(r"^- (\w+)", backlog, re.MULTILINE)
        total, *sizes = (int(size.replace(",", "")) for size in re.findall(r"about ([\d,]+) tokens", backlog))
        assert total == sum(sizes) and sizes[0] > sizes[1]
        assert "Not read by a model yet: 2 sessions" in cli("boot").out
        assert agent.error("fetch_request", session=str(small.path))  # it opens no file
        large.path.unlink()
        asked = agent.call("fetch_request", session=first)
    assert f"session {first} and page 2" in asked
    with connect() as agent:
        assert "Step 9 went through" in agent.call("fetch_request", session=first, page=2)
        assert "no page 3" in agent.error("fetch_request", session=first, page=3)
        reply = answer(finding("Prices are cached in SQLite", (2, DECISION))).text
        assert "Prices are cached in SQLite" in agent.call("submit_answer", request=request_in(asked), answer=reply)
        assert "fetch_request" in agent.error("submit_answer", request=request_in(asked), answer=reply)
        assert "Request " not in agent.call("fetch_request", session=first)
        assert re.findall(r"^- (\w+)", agent.call("catch_up"), re.MULTILINE) == [second]
        agent.call("submit_answer", request=request_in(agent.call("fetch_request", session=second)), answer=reply)
        small.agent("That is recorded.")
        assert "No stored session" in agent.call("catch_up")
        small.user("Now move the tills to the new cache.").agent("They are moved.")
        assert "1 session unread" in agent.call("catch_up")


def test_close_has_the_agent_read_its_own_session_and_the_handoff_gains_by_it(
    connect, cli, repo, user_home, monkeypatch
):
    own = Chat(sessions_folder(user_home, repo) / "own.jsonl", repo.root, session="own").decide().user("Wrap up.")
    assert "recover_session" not in cli("close").out  # from a terminal
    own.run("recover close", None)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "own")
    assert 'session "current"' in cli("close").out
    with connect() as agent:
        asked = agent.call("recover_session", session="current", read_closely=True)
        reply = answer(finding("Prices are cached in SQLite", (2, DECISION))).text
        agent.call("submit_answer", request=request_in(asked), answer=reply)
    monkeypatch.delenv("CLAUDE_CODE_SESSION_ID")
    assert "Prices are cached in SQLite" in Path(cli("boot", "--json").json["handoff_file"]).read_text(encoding="utf-8")
    assert cli("close", "--json").json["unread_tokens"] == 0


def test_a_long_result_comes_in_pages(connect, cli):
    for number in range(4):
        cli("task", "add", f"task{number} " + "認証を直す " * 700)
    with connect() as agent:
        pages = [agent.call("tasks")]
        while cursor := re.search(r"cursor (\d+)", pages[-1]):
            pages.append(agent.call("more", cursor=int(cursor[1])))
    assert (len(pages), "".join(pages).count("認証を直す")) == (2, 2800)


@given(st.lists(st.sampled_from(["<", "/", "recover-memory", ">", "\u200b", "\n", "\ud83d", "認" * 4000, "x"])))
def test_no_text_escapes_the_frame(parts):
    assert without_recalled(results.framed("".join(parts))) == []


def test_stdout_is_the_protocols_and_it_exits_when_stdin_closes_during_a_call(cli, chat, repo):
    cli(chat.decide().path, "--no-index")
    queue.add(str(chat.user("Go on.").path))
    messages = [
        {"id": 1, "method": "initialize", "params": HELLO},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "search", "arguments": {"query": "price cache"}}},
        {"id": 3, "method": "ping"},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-X", "importtime", *COMMAND]
    under_way = threading.Event()

    def drain(errors):  # a full pipe would stop the server
        for line in errors:
            if b"recovery.search.index.updating" in line:
                under_way.set()

    # While the index is locked, the search cannot end.
    with locked("index"), subprocess.Popen(command, cwd=repo.root, **pipes) as server:
        (draining := threading.Thread(target=drain, args=[server.stderr], daemon=True)).start()
        try:
            server.stdin.write("".join(json.dumps({"jsonrpc": "2.0"} | each) + "\n" for each in messages).encode())
            server.stdin.flush()
            assert [json.loads(server.stdout.readline())["id"] for _ in range(2)] == [1, 3]
            assert under_way.wait(60)
            server.stdin.close()
            draining.join(60)  # any child shares the server's stderr, so this waits for those too
            assert not draining.is_alive()
            server.wait(60)
            rest = server.stdout.read()
        finally:
            server.kill()
    assert server.returncode == 0
    assert all(json.loads(line)["jsonrpc"] == "2.0" for line in rest.splitlines())
