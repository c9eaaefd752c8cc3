"""`recover resume`, with stand-ins for the agents."""

import json
import shlex
import stat
import sys
from pathlib import Path

import pytest

from recovery.core.agent_programs import RESUMABLE
from recovery.core.config import change_settings
from recovery.store import records
from recovery.transcripts import read

ASKED = "Make the $(touch pwned) price list load offline"
STAND_IN = """#!{python} -S
import json, os, sys
seen = dict(words=sys.argv[1:], folder=os.getcwd(), terminal=os.isatty(0), environment=dict(os.environ))
json.dump(seen, open({note!r}, "w"))
sys.exit(7)
"""


@pytest.fixture
def agents(programs, tmp_path):
    """Gives a function that puts agents on the PATH, and returns the file in which one notes how it was started."""

    def add(*names):
        for name in names:
            programs(name)
            (tmp_path / "bin" / name).write_text(STAND_IN.format(python=sys.executable, note=str(tmp_path / "started")))
        return tmp_path / "started"

    return add


def hang(chat):
    chat.decide().user(ASKED).call("Bash", {"command": "pytest tests/prices"}, output=None)


@pytest.fixture
def dead(session, repo):
    repo.commit("Start")
    return session(1, hang)


@pytest.mark.parametrize("agent", RESUMABLE)
def test_the_agent_gets_the_terminal_and_a_private_file(
    agent, agents, dead, terminal, repo, home, monkeypatch, tmp_path
):
    started = agents(*RESUMABLE)
    monkeypatch.chdir(tmp_path)
    status, shown = terminal("resume", dead.path, "--with", agent)
    assert status == 7 and RESUMABLE[agent] in shown, shown
    seen = json.loads(started.read_text())
    assert (Path(seen["folder"]), seen["terminal"]) == (repo.root.resolve(), True)
    [handoff] = home.glob("handoffs/*/handoff.md")
    assert ASKED in handoff.read_text(encoding="utf-8") and "price list" not in json.dumps(seen)
    assert any(f"`{handoff}`" in word for word in seen["words"])
    if agent == "opencode":
        assert json.loads(seen["environment"]["OPENCODE_CONFIG_CONTENT"]) == {"instructions": [str(handoff)]}
    elif agent == "claude":
        assert seen["words"][1:] == ["--allowedTools", f"Read(/{handoff.parent}/**)"]
    elif agent != "codex":
        assert str(handoff.parent) in seen["words"]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (handoff, handoff.parent)] == [0o600, 0o700]
    assert not repo.git("status", "--porcelain", "--ignored")


@pytest.mark.parametrize("own", ['{"model": "mine", "instructions": ["a.md"]}', '// mine\n{"model": "mine"}'])
def test_the_users_opencode_settings_stay(own, agents, dead, terminal, monkeypatch):
    started = agents("opencode")
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", own)
    terminal("resume", "--with", "opencode")
    assert json.loads(started.read_text())["environment"]["OPENCODE_CONFIG_CONTENT"].startswith(own[:-2])


def test_the_dead_session_is_stored_and_goes_to_its_own_agent(agents, dead, session, cli, repo):
    started = agents("codex", "claude")
    session(0.1)
    planned = cli("resume", "--json").json
    assert planned["agent"] == "claude" and records.load(planned["session"]).report.session.ending == "interrupted"
    dry = cli("resume", "--dry-run")
    assert (dry.status, shlex.split(dry.out)) == (0, ["cd", str(repo.root), "&&", *planned["command"]])
    assert not started.exists()


def test_the_handoff_is_the_one_that_show_gives(agents, dead, cli):
    agents("claude")
    shape = "--budget", 300, "--for", "ship the price list"
    planned = cli("resume", *shape, "--json").json
    shown = cli("show", planned["session"], "--handoff", *shape).out
    assert Path(planned["handoff"]).read_text(encoding="utf-8").partition("\n")[2] == shown


def test_nothing_starts_without_a_terminal_or_inside_an_agent(agents, dead, cli, terminal, monkeypatch):
    started = agents("claude")
    piped = cli("resume")
    assert piped.status == 1 and "Nothing was started" in piped.err and "handoff.md" in piped.err
    monkeypatch.setenv("CLAUDECODE", "1")
    assert terminal("resume")[0] == 1 and not started.exists()


@pytest.mark.parametrize(("installed", "advice"), [((), "Install one of claude"), (("gemini",), "--with gemini")])
def test_a_missing_agent_leaves_the_handoff(installed, advice, agents, dead, cli):
    agents(*installed)
    failed = cli("resume")
    assert failed.status == 1 and "`claude` is not on the PATH" in failed.err and advice in failed.err
    assert ASKED in Path(failed.err.split("The handoff is in ")[1].strip()).read_text(encoding="utf-8")


def test_an_agent_that_cannot_run_is_an_error(agents, dead, terminal, tmp_path):
    agents("claude")
    (tmp_path / "bin/claude").write_text("#!/nowhere/node\n")
    status, shown = terminal("resume")
    assert status == 1 and "Cannot start" in shown and "handoff.md" in shown


def test_a_missing_folder_is_not_guessed(agents, session, cli, repo, tmp_path):
    agents("claude")
    moved = session(1, hang, cwd=tmp_path / "gone")
    failed = cli("resume", moved.path)
    assert failed.status == 1 and f"{tmp_path / 'gone'} is gone" in failed.err and "handoff.md" in failed.err
    assert cli("resume", moved.path, "--workspace", repo.root, "--json").json["folder"] == str(repo.root)


def test_a_close_reading_is_asked_for_unless_never(agents, dead, cli):
    agents("claude")
    planned = cli("resume", "--json").json
    conversation = Path(planned["handoff"]).with_name("conversation.md")
    assert "fetch_request" in planned["command"][1] and str(conversation) in planned["command"][1]
    assert f"> {ASKED}" in conversation.read_text(encoding="utf-8")
    change_settings(reading="never")
    assert "closely" not in cli("resume", "--json").json["command"][1] and not conversation.exists()


def test_nothing_that_was_handed_over_is_recovered_again(agents, dead, cli, chat):
    agents("claude")
    planned = cli("resume", "--json").json
    chat.user(planned["command"][1])
    for path in Path(planned["handoff"]).parent.iterdir():
        chat.call("Bash", {"command": f"cat {path}"}, path.read_text(encoding="utf-8"))
    chat.user(f"{planned['command'][1]} Add a receipt printer too.")
    turns = read(chat.path).turns
    assert [turn.text for turn in turns if turn.role == "user"] == ["Add a receipt printer too."]
    assert "SQLite" not in repr(turns)


def test_the_goal_outlives_further_crashes(agents, dead, session, cli, home):
    agents("claude")
    first = planned = cli("resume", "--json").json
    for _ in range(2):
        again = session(
            0.5, lambda chat, prompt=planned["command"][1]: chat.user(prompt).call("Bash", {"command": "make"}, None)
        )
        planned = cli("resume", again.path, "--json").json
        earlier = Path(planned["handoff"]).with_name("earlier.md")
        assert str(earlier) in planned["command"][1] and ASKED in earlier.read_text(encoding="utf-8")
    assert cli("forget", first["session"], "--yes").status == 0
    assert not list(home.glob("handoffs/*/earlier.md"))
    assert "earlier.md" not in cli("resume", again.path, "--json").json["command"][1]


@pytest.mark.parametrize("what", ["session", "item", "project"])
def test_forget_removes_the_files(what, agents, dead, cli, home, repo):
    agents("claude")
    name = cli("resume", "--json").json["session"]
    item = cli("show", name, "--json").json["items"][0]
    words = {"session": [name], "item": [item["id"]], "project": ["--project", repo.root]}[what]
    assert cli("forget", *words, "--yes").status == 0
    assert not list(home.glob("handoffs/*/*"))
    assert cli("resume", dead.path, "--dry-run").status == (0 if what == "item" else 1)
    left = "".join(path.read_text(encoding="utf-8") for path in home.glob("handoffs/*/*"))
    assert item["evidence"][0]["quote"] not in left


def test_the_advised_command_mends_both_the_agent_and_the_folder(agents, session, cli, repo, tmp_path):
    agents("gemini")
    moved = session(1, hang, cwd=tmp_path / "gone")
    cli(moved.path, "--workspace", repo.root, "--no-index")
    advised = next(part for part in cli("resume", moved.path).err.split("`") if part.startswith("recover resume"))
    planned = cli(*shlex.split(advised.replace("DIR", shlex.quote(str(repo.root))))[1:], "--json").json
    assert (planned["agent"], planned["folder"]) == ("gemini", str(repo.root))
