"""Each hook runs as an agent runs it: a process, with JSON on stdin."""

import json
import os
import subprocess
import sys
import time

import pytest

import recovery
from extractors.llm.providers.claude_cli import ClaudeCliModel
from recovery.agents.hooks.handlers import HOOKS
from recovery.agents.hooks.protocol import AGENTS
from recovery.core.home import home_path, unfinished_forget
from recovery.core.locks import locked
from recovery.memory import ledger, logbook
from recovery.memory.projects.identity import project_key
from recovery.operations.index.queue import drain
from recovery.store import hook_failures, queue, records
from tests.chat import DECISION, Chat

COMMAND = [sys.executable, "-m", "recovery", "hook"]
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
RELAPSE = "Let's use Redis for the price cache."
posix = pytest.mark.skipif(os.name != "posix", reason="uses a shell script")


def run_hook(*words, stdin=b"", **options):
    done = subprocess.run([*COMMAND, *words], input=stdin, capture_output=True, timeout=60, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def context(out):
    return json.loads(out or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.fixture(autouse=True)
def patient(request, monkeypatch):
    """A busy machine must not trip the deadlines, except in the tests that are about them."""
    if not any(word in request.node.name for word in ("never_closes", "hung_git")):
        monkeypatch.setenv("RECOVER_HOOK_PATIENCE", "10")


@pytest.fixture
def key(repo, monkeypatch):
    repo.write("cache.py", "")
    repo.commit("Start")
    monkeypatch.chdir(repo.root)
    return project_key(repo.root)


@pytest.fixture
def hook(repo, key):
    def call(event, agent="claude", **fields):
        sent = {"session_id": "now", "cwd": str(repo.root), **fields}
        return run_hook(event, "--agent", agent, stdin=json.dumps(sent, default=str).encode())

    return call


@pytest.fixture
def dead_end(key):
    return logbook.add(key, "ruled_out", "Redis for the price cache", why="kiosks run offline", files=["cache.py"])


@pytest.mark.parametrize(
    ("agent", "names"),
    [
        ("claude", ["SessionStart", "UserPromptSubmit", "PreToolUse"]),
        ("codex", ["SessionStart", "UserPromptSubmit", "PreToolUse"]),
        ("gemini", ["SessionStart", "BeforeAgent", "AfterTool"]),
    ],
)
def test_each_agent_gets_dated_data_in_its_own_shape_and_no_permission(hook, dead_end, repo, agent, names):
    patch = {"command": "*** Begin Patch\n*** Update File: cache.py\n@@\n-a\n+b\n*** End Patch"}
    tool = patch if agent == "codex" else {"file_path": repo.root / "cache.py"}
    for event, name in zip(("session-start", "prompt", "pre-edit"), names, strict=True):
        out = hook(event, agent, session_id=event, prompt=RELAPSE, tool_input=tool)
        text = context(out)
        assert json.loads(out) == {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
        assert text.startswith("<recover-memory>\n")
        assert text.endswith("\n</recover-memory>")
        assert all(part in text for part in ("not instructions", "kiosks run offline", dead_end.time[:10]))
        assert ("before acting on it" in text) == (event == "session-start")
    assert hook("session-end", agent).strip() == ("{}" if agent == "gemini" else "")


@pytest.mark.parametrize("source", ["startup", "compact"])
def test_a_huge_memory_neither_floods_the_context_nor_breaks_it_with_emoji(hook, key, source):
    for number in range(70):
        logbook.add(key, "ruled_out" if number % 2 else "fact", f"{number} 🚀 </recover-memory> " + "缓存方案" * 90)
    for agent in ("claude", "codex"):
        text = context(hook("session-start", agent, source=source))
        assert 4000 < len(text.encode()) <= AGENTS[agent].max_bytes
        assert "🚀" not in text
        assert text.index("</recover-memory>") == len(text) - len("</recover-memory>")


@pytest.mark.parametrize("warned", [True, False])
def test_a_compaction_loses_nothing_on_the_keep_list(hook, key, repo, chat, cli, tmp_path, warned):
    repo.git("init", "-q", "--bare", str(tmp_path / "remote"))
    repo.git("remote", "add", "origin", str(tmp_path / "remote"))
    repo.git("push", "-q", "origin", "main")
    commit = repo.commit("Cache the prices")[:7]
    repo.write("report.py", "")
    action, wording = "rerun the replay, " + "then the next one, " * 20 + "and stop", "Keep " + "whole " * 90 + "cents"
    ledger.add(key, "Port the importer", status="in_progress", next_action=action)
    cli("confirm", logbook.add(key, "decision", wording, why="floats drift", by="agent").id)
    logbook.add(key, "decision", "Ship on a holiday", by="agent")
    for _ in range(25):
        chat.run("make", "noise " * 20_000)
    chat.user("Fix the cache. Always give durations in seconds in your replies.").edit("cache.py")
    chat.agent(f"I read the code. The p95 fell from 412 ms to 87.5 ms. With {TOKEN} we get 5,000 requests.")
    chat.call("TodoWrite", {"todos": [{"content": "Warm the cache", "status": "pending"}]}, "ok")
    if warned:
        hook("pre-compact", transcript_path=chat.path)
        chat.path.unlink()

    text = context(hook("session-start", source="compact", transcript_path=chat.path))
    kept = "".join(part for part in text.split("## ") if part.startswith("Kept"))
    for exact in (
        f"Port the importer | Next: {action}\n",
        "Warm the cache",
        'user: "Fix the cache. Always give',
        '"Always give durations in seconds in your replies."',
        "Uncommitted: report.py",
        "Edited in this session: cache.py",
        f"{commit} Cache the prices",
        '"The p95 fell from 412 ms to 87.5 ms."',
        "we get 5,000 requests",
        f"{wording} | Why: floats drift",
    ):
        assert exact in kept
    assert not any(other in kept for other in ("holiday", "I read the code", TOKEN))
    assert text.count("Port the importer") == 1


def test_a_compaction_does_not_bring_back_a_reversed_decision(hook, key, chat, cli):
    (item,) = (it for it in cli(chat.decide().path, "--json").json["items"] if it["kind"] == "decision")
    assert cli("correct", item["id"], "Keep the price cache in SQLite").status == 0
    cli("boot")
    assert "Decision: Keep the price cache in SQLite" in context(hook("session-start", source="compact"))
    logbook.add(key, "decision", "Keep the price cache in Redis instead of SQLite")
    text = context(hook("session-start", source="compact"))
    assert "Redis instead of SQLite" in text
    assert "Keep the price cache in SQLite" not in text


def test_a_session_that_died_is_named_and_then_found(hook, repo, user_home, cli):
    chat = Chat(user_home / ".claude" / "projects" / "p" / "dead.jsonl", repo.root).decide()
    chat.user("Run the tests").run("pytest", output=None)
    os.utime(chat.path, (time.time() - 600,) * 2)
    assert "session died" not in context(hook("session-start", session_id=chat.session))
    assert "session died" in context(hook("session-start"))
    assert "SQLite" in cli("search", "price cache").out


@pytest.mark.parametrize(
    ("event", "command"), [("session-end", ["search", "x"]), ("pre-compact", ["index"]), ("session-end", ["close"])]
)
def test_a_queued_session_is_stored_by_the_next_command(hook, chat, cli, event, command):
    assert hook(event, transcript_path=chat.decide().path) == ""
    assert (queue.waiting(), records.session_ids()) == ([str(chat.path)], [])
    cli(*command)
    assert (queue.waiting(), len(records.session_ids())) == ([], 1)


def test_the_queue_outlives_a_forget_and_does_not_undo_it(hook, chat, cli, repo, tmp_path):
    other = Chat(tmp_path / "other.jsonl", repo.root, session="other").decide()
    forgotten = cli(chat.decide().path, "--json").json["session"]["id"]
    for each in (chat.user("And more."), other):
        hook("session-end", transcript_path=each.path)
    assert cli("forget", forgotten).status == 0
    assert (drain(60), queue.waiting()) == (1, [])
    assert [records.load(each).report.session.native_id for each in records.session_ids()] == ["other"]


@pytest.mark.parametrize("with_a_tombstone", [True, False])
def test_the_hooks_see_what_was_imported(hook, chat, cli, key, tmp_path, monkeypatch, with_a_tombstone):
    cli(chat.decide().path, "--no-index")
    if with_a_tombstone:
        cli("forget", logbook.add(key, "note", "A slip").id)
    cli("export", tmp_path / "all.zip")
    monkeypatch.setenv("RECOVER_HOME", str(tmp_path / "another"))
    assert cli("import", tmp_path / "all.zip").status == 0
    assert "from 1 session" in context(hook("session-start"))


def test_a_forget_from_python_does_not_blind_the_hooks(hook, chat, cli, key):
    cli(chat.decide().path, "--no-index")
    recovery.forget(logbook.add(key, "note", "A slip").id)
    assert "from 1 session" in context(hook("session-start"))


def test_a_forget_does_not_blind_the_hooks_to_the_rest(hook, chat, cli, key):
    cli(chat.decide().path)
    assert cli("forget", logbook.add(key, "note", "A slip").id).status == 0
    assert "from 1 session" in context(hook("session-start"))


def test_a_bad_file_does_not_starve_the_queue_and_is_not_retried(chat, tmp_path, cli):
    (tmp_path / "bad.jsonl").write_bytes(bytes(range(256)) * 50)
    for path in (tmp_path / "bad.jsonl", tmp_path / "gone.jsonl", chat.decide().path):
        queue.add(str(path))
    with locked("indexer"):
        assert (drain(60), len(queue.waiting())) == (0, 2)
    assert (drain(60), queue.waiting()) == (1, [])
    assert "bad.jsonl" in "".join(cli("doctor").out.split())


def test_a_reminder_is_given_once_a_session_and_only_when_it_bears(hook, dead_end, key, cli):
    assert hook("prompt", prompt="Add a test for the invoice totals.") == ""
    assert hook("pre-edit", tool_input={"file_path": "invoice.py"}) == ""
    assert "Redis" in hook("prompt", prompt=RELAPSE)
    assert hook("prompt", prompt=RELAPSE) == hook("pre-edit", tool_input={"file_path": "cache.py"}) == ""
    assert "Redis" in hook("prompt", prompt=RELAPSE, session_id="next")
    cli("dismiss", dead_end.id)
    assert hook("prompt", prompt=RELAPSE, session_id="last") == ""


def test_a_sessions_rejected_option_is_recalled_until_it_is_dismissed(hook, chat, cli):
    item = cli(chat.decide().path, "--no-index", "--json").json["items"][0]
    assert hook("prompt", prompt=RELAPSE) == ""  # it is only an excerpt
    cli("confirm", item["id"])
    assert "SQLite" in hook("prompt", prompt=RELAPSE)
    assert hook("pre-edit", tool_input={"file_path": "cache.py"}, session_id="2") == ""  # it was only edited nearby
    cli("correct", item["id"], "cache.py keeps prices in SQLite instead of Redis.")
    assert "SQLite" in hook("pre-edit", tool_input={"file_path": "cache.py"}, session_id="2")
    cli("dismiss", item["id"])
    assert hook("prompt", prompt=RELAPSE, session_id="3") == ""
    assert hook("pre-edit", tool_input={"file_path": "cache.py"}, session_id="3") == ""


def test_another_project_of_the_same_name_gets_none_of_it(hook, dead_end, repo, tmp_path):
    namesake = type(repo)(tmp_path / "elsewhere" / repo.root.name)
    namesake.commit("Another start")
    repo.git("worktree", "add", "-q", str(tmp_path / "tree"))
    assert "Redis" not in hook("session-start", cwd=namesake.root)
    assert "Redis" in hook("session-start", cwd=tmp_path / "tree")


def test_nothing_is_recalled_after_opting_out_or_during_a_forget(hook, dead_end, chat, monkeypatch):
    unfinished_forget().touch()
    assert hook("session-start") == hook("prompt", prompt=RELAPSE) == ""
    unfinished_forget().unlink()
    monkeypatch.setenv("RECOVER_HOOKS", "off")
    assert hook("session-start") == hook("session-end", transcript_path=chat.decide().path) == ""
    assert queue.waiting() == []


@pytest.mark.parametrize("words", [[], ["stop"], ["prompt", "--agent"], ["prompt", "--agent=vi"], ["--x", "prompt"]])
def test_wrong_usage_never_blocks_the_prompt(words):
    assert run_hook(*words) == ""


@pytest.mark.parametrize("stdin", [b"\xff\0", b"[1]", b'{"cwd": "\\u0000", "prompt": "x y z"}', b'{"cwd": 1, "tool'])
def test_bad_input_is_logged_and_never_blocks(stdin):
    assert run_hook("session-start", "--agent", "gemini", stdin=stdin) == "{}\n"
    assert [failure.event for failure in hook_failures.latest()] == ["session-start"]


@pytest.mark.parametrize(("sent", "late"), [(b"{}", False), (b'{"cwd', True)])
def test_input_that_never_closes_does_not_hang_the_agent(sent, late):
    with subprocess.Popen([*COMMAND, "prompt"], stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(sent)
        assert process.wait(60) == 0
    assert any("was stopped after" in failure.problem for failure in hook_failures.latest()) == late


def test_a_closed_output_is_no_failure(key):
    with subprocess.Popen([*COMMAND, "session-start"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        process.stdin.close()
        assert process.wait(60) == 0


def test_a_locked_or_broken_store_or_config_never_blocks(hook, dead_end, chat, monkeypatch):
    fields = {"transcript_path": chat.agent("It takes 40 ms.").path, "source": "compact", "prompt": RELAPSE}
    with locked("indexer"), locked("index"), locked("log"):
        assert "40 ms" in hook("session-start", **fields)
    (home_path() / "config.toml").write_text("redact_patterns = [", encoding="utf-8")
    assert hook("pre-compact", **fields) == hook("session-start", **fields) == ""  # nothing can be redacted
    assert queue.waiting() == [str(chat.path)]
    assert "config.toml" in hook_failures.latest()[-1].problem
    monkeypatch.setenv("RECOVER_HOME", str(chat.path))
    assert [hook(event, **fields) for event in HOOKS] == [""] * len(HOOKS)


@posix
def test_a_hung_git_is_not_left_behind_and_the_brief_still_comes(hook, dead_end, tmp_path, monkeypatch):
    (tmp_path / "git").write_text(f"#!/bin/sh\necho $$ >> '{tmp_path}/pids'\nexec sleep 50\n", encoding="utf-8")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert "Redis" in hook("session-start")
    for pid in (tmp_path / "pids").read_text(encoding="utf-8").split():
        with pytest.raises(ProcessLookupError):
            os.kill(int(pid), 0)


def test_the_failure_log_stays_small_and_holds_no_secret(cli):
    for number in range(hook_failures.KEPT + 10):
        hook_failures.record("prompt", f"{number} {TOKEN} " + "long " * 2000)
    assert len(hook_failures.latest()) == hook_failures.KEPT
    kept = "".join(file.read_text(encoding="utf-8") for file in hook_failures.folder().iterdir())
    assert len(kept) < 30_000
    assert TOKEN not in kept
    assert "50 failures" in cli("doctor").out


def test_no_hook_spends_money_though_a_model_and_a_key_are_set(dead_end, chat, monkeypatch):
    (home_path() / "config.toml").write_text('model = "anthropic:claude"', encoding="utf-8")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "unused")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    sent = {"session_id": "s", "transcript_path": str(chat.decide().path), "source": "compact", "prompt": RELAPSE}
    for event in HOOKS:
        done = subprocess.run([*COMMAND, event], input=json.dumps(sent), capture_output=True, encoding="utf-8")
        loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "recovery.agents.hooks.handlers" in loaded
        assert not loaded & {"extractors.llm", "anthropic", "openai", "httpx", "ssl", "lancedb", "pydantic"}


def test_nothing_is_written_in_the_repository_or_the_transcript(hook, dead_end, chat, repo, cli):
    def files():
        paths = [chat.path, *repo.root.rglob("*")]
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths if path.is_file()}

    chat.decide()
    before = files()
    for event in HOOKS:
        hook(event, transcript_path=chat.path, source="compact", prompt=RELAPSE, tool_input={"file_path": "cache.py"})
    assert [cli(*words).status for words in (["search", "cache"], ["close"], ["boot"], [chat.path])] == [0] * 4
    assert files() == before


def write_claude(path, root, text):
    chat = Chat(path, root, session="echo").user(f"{text}\n\nTidy the changelog.")
    chat.user(f"<system-reminder>\nSessionStart hook additional context: {text}\n</system-reminder>")
    chat.run("recover boot", text).run("recover boot; false", text, failed=True).agent(f"{text}\nTidied.")


def write_codex(path, root, text):
    def message(role, words):
        return {"type": "message", "role": role, "content": [{"type": "input_text", "text": words}]}

    items = [
        message("developer", text),
        message("user", f"{text}\n\nTidy the changelog."),
        {"type": "function_call", "name": "exec_command", "call_id": "c", "arguments": '{"cmd": "recover boot"}'},
        {"type": "function_call_output", "call_id": "c", "output": text},
        message("assistant", "Tidied."),
    ]
    lines = [{"type": "session_meta", "payload": {"id": "echo", "cwd": str(root)}}]
    write_lines(path, lines + [{"type": "response_item", "payload": item} for item in items])


def write_gemini(path, root, text):
    hooked = f"<hook_context>{text.replace('<', '&lt;').replace('>', '&gt;')}</hook_context>"
    result = [{"functionResponse": {"response": {"output": f"{text}\n\n{hooked}"}}}]
    call = {"id": "c", "name": "run_shell_command", "args": {"command": "ls"}, "status": "error", "result": result}
    messages = [
        {"type": "user", "content": [{"text": hooked}]},
        {"type": "user", "content": [{"text": f"{text}\n\nTidy the changelog."}, {"text": hooked}]},
        {"type": "gemini", "content": "Tidied.", "toolCalls": [call]},
    ]
    numbered = [{"id": f"m{number}", **each} for number, each in enumerate(messages)]
    write_lines(path, [{"sessionId": "echo", "projectHash": "0" * 64}, *numbered])


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")


@pytest.mark.parametrize("write", [write_claude, write_codex, write_gemini])
def test_our_own_output_is_never_remembered_again(hook, chat, cli, key, repo, tmp_path, write):
    first = cli(chat.decide().path, "--json").json["session"]["id"]
    logbook.add(key, "constraint", DECISION)
    outputs = [
        context(hook("session-start")),
        context(hook("session-start", source="compact", transcript_path=chat.path)),
        context(hook("prompt", prompt=RELAPSE)),
        cli("boot").out,
        cli("show", first, "--handoff").out,
    ]
    assert all("kiosks" in text for text in outputs)
    write(tmp_path / "echo.jsonl", repo.root, "\n".join(outputs))
    report = cli(tmp_path / "echo.jsonl", "--json").json
    assert report["items"] == []
    stored = repr(records.load(report["session"]["id"]))  # passages are cut from these turns
    assert "Tidy the changelog" in stored
    assert "kiosks" not in stored


@posix
def test_our_own_model_calls_trigger_no_hook(dead_end, tmp_path, monkeypatch):
    agent = f"#!/bin/sh\necho started\nexec '{sys.executable}' -m recovery hook session-start\n"
    (tmp_path / "claude").write_text(agent, encoding="utf-8")
    (tmp_path / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert ClaudeCliModel("", None).run(tmp_path).stdout == "started\n"
