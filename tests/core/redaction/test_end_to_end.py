import json
import re

import lancedb
import pytest

from tests.chat import DECISION
from tests.extractors.llm.mock_server import MockServer, answer

RANDOM = "q7Zk2" + "Vw9Xb4Nc8" + "Rt1Ym5Lp3" + "Hd6Fg0Js2Ua7E"
SECRET = "ghp" + "_" + RANDOM
CONTROLS = "\x1b[2J\x1b]0;title\x07\x9b31m\x08\r\x7f\u202e\u2066\x1bc"


def plant(chat, repo, text):
    """A session, and a workspace, with `text` wherever text can go."""
    repo.write("NOTES.md", f"{DECISION} See {text}\n")
    repo.commit(f"Add notes {text}")
    chat.user(f"Set up the kiosks with {text}").decide()
    chat.add("assistant", [{"type": "thinking", "thinking": f"Perhaps {text} will do."}])
    chat.call("TodoWrite", {"todos": [{"content": f"rotate {text}", "status": "pending"}]}, "ok")
    chat.call("ExitPlanMode", {"plan": f"We will use {text} for the kiosks."}, "ok")
    chat.call("AskUserQuestion", {"questions": [{"question": f"Use {text} here?"}]}, f'"Use {text} here?"="no, {text}"')
    chat.call("Task", {"description": f"check {text}"}, f"The kiosks accept {text}")
    chat.call(f"tool {text}", {"query": text}, text).edit(f"{text}.py")
    chat.run(f"pytest --label {text}", f"error: {text} was refused", failed=True)
    chat.user(f"Never print {text} in the kiosk logs, because customers can read them.")
    chat.agent(f"All tests pass with {text}. I chose polling instead of {text}, because the kiosks drop sockets.")
    chat.run(f"deploy {text}", None)
    lines = [json.loads(line) | {"gitBranch": text} for line in chat.path.read_text(encoding="utf-8").splitlines()]
    lines.append({"type": "custom-title", "customTitle": text, "sessionId": chat.session})
    torn = json.dumps({"type": "user", "message": text})[:-2]
    chat.path.write_text("\n".join([*map(json.dumps, lines), torn]), encoding="utf-8")


def everything_printed(cli, chat):
    report = cli(chat.path, "--json").json
    assert any(item["workspace"]["passage"] for item in report["items"])
    found = cli("search", "kiosks", "--all", "--json").json["results"]
    assert found
    session = report["session"]["id"]
    commands = [
        [chat.path],
        ["triage", chat.path],
        ["search", "kiosks", "--all"],
        ["show", session, "--handoff"],
        *(["show", key] for key in {session, *(entry["id"] for entry in report["items"] + found)}),
    ]
    outcomes = [cli(*words, *form) for words in commands for form in ([], ["--json"])]
    assert {outcome.status for outcome in outcomes} == {0}
    return "".join(outcome.out + outcome.err for outcome in outcomes)


def test_a_secret_is_never_printed_stored_or_indexed(cli, chat, repo, home):
    plant(chat, repo, SECRET)
    repo.write(f"{SECRET}.txt", "uncommitted")
    printed = everything_printed(cli, chat)
    assert "[REDACTED:github-token]" in printed
    assert RANDOM[:10] not in printed
    for path in filter(lambda path: path.is_file(), home.rglob("*")):
        assert RANDOM[:10].lower().encode() not in path.read_bytes().lower(), path
    # The index may compress its columns, so read them too.
    [table] = home.rglob("*.lance/_versions")
    rows = str(lancedb.connect(table.parent.parent).open_table(table.parent.stem).to_arrow().to_pylist())
    assert "REDACTED" in rows
    assert RANDOM[:10].lower() not in rows.lower()


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_secret_is_never_sent(cli, chat, repo, monkeypatch, provider):
    plant(chat, repo, SECRET)
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "test")
    with MockServer(answer()) as server:
        cli(chat.path, "--model", f"{provider}:test", "--base-url", server.url(provider), "--force", "--no-index")
    assert "[REDACTED:github-token]" in str(server.requests)
    assert RANDOM[:10] not in str(server.requests)


def test_control_characters_never_reach_the_terminal(cli, chat, repo):
    plant(chat, repo, f"left{CONTROLS}right")
    printed = everything_printed(cli, chat)
    assert "left" in printed
    assert not re.findall("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", printed)
