import json
import os
import subprocess
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recovery.agents.install import json_text
from recovery.agents.install.entries import AGENTS, hook_command, hook_fields, hook_program

posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell, modes and links")
every_agent = pytest.mark.parametrize("agent", AGENTS)

MINE = {"type": "command", "command": "notify && recover hook session-start --agent claude"}
HOOKS = json.dumps({"note": "café", "hooks": {"SessionStart": [{"hooks": [MINE]}], "SessionEnd": []}}, indent="\t")
TOML = '# mine\nmodel   = "o9"  # why\n\n[mcp_servers.docs]\ncommand = "docs"\n\n# about tui\n[tui]\ntheme = \'dark\'\n'
FILES = {
    "claude": {".claude/settings.json": HOOKS, ".claude.json": '{"n":1.50,"mcpServers":{ }}'},
    "codex": {".codex/hooks.json": "\ufeff" + HOOKS.replace("\n", "\r\n"), ".codex/config.toml": TOML},
    "gemini": {".gemini/settings.json": '{\n  /* mine */\n  "url": "http://x" // why\n}\n'},
}


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in files}


def load(path):
    text = path.read_text(encoding="utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else json_text.parse(text)


@pytest.fixture
def move(tmp_path, monkeypatch):
    """Make recover's executable a script in a new folder, which prints its store and its arguments."""

    def to(folder):
        put(tmp_path, {f"{folder}/recover": '#!/bin/sh\necho "$RECOVER_HOME|$*"\n'})
        (tmp_path / folder / "recover").chmod(0o755)
        monkeypatch.setattr(sys, "executable", str(tmp_path / folder / "python"))
        return tmp_path / folder / "recover"

    return to


@every_agent
@pytest.mark.parametrize("fresh", [False, True])
def test_install_twice_and_uninstall(agent, fresh, cli, user_home, home):
    before = {} if fresh else FILES[agent]
    put(user_home, before)
    assert "SessionStart hook" in cli("install", agent, "--dry-run").out and snapshot(user_home) == before

    done = cli("install", agent, "--json").json
    hooks, servers = map(load, AGENTS[agent].files())
    assert hooks["hooks"]["SessionStart"][-1]["hooks"][0]["command"].endswith(f" hook session-start --agent {agent}")
    server = servers[AGENTS[agent].servers_key]["recover"]
    assert (server["args"], server["env"]["RECOVER_HOME"]) == (["mcp"], str(home))
    assert len(hooks["hooks"]) == 4 and done["next"] == ["recover index", "recover schedule --install"]
    after = snapshot(user_home)
    assert {name: after[f"{name}.before-recover"] for name in before} == before

    assert cli("install", agent, "--json").json["files"] == []
    assert cli("uninstall", agent, "--dry-run").status == 0 and snapshot(user_home) == after
    cli("install", agent, "--guards")
    assert len(load(AGENTS[agent].files()[0])["hooks"]) == 6
    cli("install", agent)
    assert snapshot(user_home) == after
    assert cli("uninstall", agent).status == 0 and snapshot(user_home) == before
    assert "not installed" in cli("uninstall", agent).out


@every_agent
def test_later_edits_stay(agent, cli, user_home):
    def edited(files):
        texts = {name: files[name] for name in FILES[agent]}
        return {
            name: text.replace("café", "tea").replace("why", "so").replace("1.50", "2.50")
            for name, text in texts.items()
        }

    put(user_home, FILES[agent])
    cli("install", agent, "--guards")
    put(user_home, edited(snapshot(user_home)))
    cli("uninstall", agent)
    assert {name: "".join(text.split()) for name, text in snapshot(user_home).items()} == {
        name: "".join(text.split()) for name, text in edited(FILES[agent]).items()
    }


@pytest.mark.parametrize(
    "before", ["", TOML, 'mcp_servers = { a = { command = "a" } }\n', 'mcp_servers.a.command = "a"\n']
)
def test_what_follows_our_table_stays(before, cli, user_home):
    put(user_home, {".codex/config.toml": before})
    assert "/hooks" in cli("install", "codex").out
    config = user_home / ".codex/config.toml"
    assert load(config)["mcp_servers"]["recover"]["args"] == ["mcp"]
    later = "\n# about work\n[profiles.work]\nx = 1\n"
    config.write_bytes(config.read_bytes() + later.encode())
    cli("uninstall", "codex")
    assert config.read_text(encoding="utf-8").split() == (before + later).split()


def test_a_handler_added_to_our_group_stays(cli, user_home):
    cli("install", "claude")
    settings = load(path := user_home / ".claude/settings.json")
    settings["hooks"]["SessionEnd"][0]["hooks"].append(MINE)
    path.write_text(json.dumps(settings), encoding="utf-8")
    cli("uninstall", "claude")
    assert load(path) == {"hooks": {"SessionEnd": [{"hooks": [MINE]}]}}


@pytest.mark.parametrize(
    ("agent", "name", "text"),
    [
        ("claude", ".claude.json", '{"a": 1,}'),
        ("claude", ".claude.json", "{} // no"),
        ("claude", ".claude.json", '{"mcpServers": {"recover": {"command": "other"}}}'),
        ("claude", ".claude/settings.json", '{"hooks": {"SessionEnd": {}}}'),
        ("claude", ".claude/settings.json", '{"hooks": {}, "hooks": {}}'),
        ("codex", ".codex/config.toml", "model = "),
        ("gemini", ".gemini/settings.json", "[]"),
        ("gemini", ".gemini/settings.json", '{"hooks": null}'),
    ],
)
def test_one_bad_file_changes_nothing(agent, name, text, cli, user_home):
    put(user_home, before := FILES[agent] | {name: text})
    refused = cli("install", agent)
    assert refused.status == 1 and "nothing was changed" in refused.err and name.split("/")[-1] in refused.err
    assert snapshot(user_home) == before


@posix
def test_a_failed_write_undoes_the_others(cli, user_home):
    put(user_home, before := {".codex/hooks.json": HOOKS})
    (user_home / ".codex/config.toml").symlink_to("x" * 250)  # too long a name for a draft beside it
    assert cli("install", "codex").status == 1 and snapshot(user_home) == before
    (user_home / ".codex/config.toml").unlink()
    put(user_home, FILES["codex"])
    (user_home / ".codex/config.toml").chmod(0o400)
    if not os.access(user_home / ".codex/config.toml", os.W_OK):
        assert "read-only" in cli("install", "codex").err and snapshot(user_home) == FILES["codex"]


@posix
def test_links_and_modes_are_kept(cli, user_home):
    put(user_home, {"dotfiles/claude.json": "{}"})
    (real := user_home / "dotfiles/claude.json").chmod(0o664)
    (link := user_home / ".claude.json").symlink_to(real)
    for command, keys in (("install", ["mcpServers"]), ("uninstall", [])):
        cli(command, "claude")
        assert (link.is_symlink(), real.stat().st_mode & 0o777, list(load(real))) == (True, 0o664, keys)
        assert list(real.parent.iterdir()) == [real]


@posix
@every_agent
def test_a_moved_executable_is_reported_and_replaced(agent, cli, user_home, move, monkeypatch, tmp_path):
    def finding():
        return next(found for found in cli("doctor", "--json").json["findings"] if found["topic"] == "Installed")

    put(user_home, FILES[agent])
    old = move("old")
    cli("install", agent)
    assert (finding()["status"], finding()["facts"]["mcp"]) == ("ok", True)
    old.unlink()
    assert finding()["status"] == "problem"

    new = move('Zoë\'s "new" `bin`; &')
    monkeypatch.setenv("RECOVER_HOME", store := str(tmp_path / "it's a store"))
    files = cli("install", agent, "--json").json["files"]
    assert [change["action"] for file in files for change in file["changes"]] == ["update"] * 5
    hooks, servers = map(load, AGENTS[agent].files())
    [group] = hooks["hooks"]["SessionEnd"]
    ran = subprocess.run(["/bin/sh", "-c", group["hooks"][0]["command"]], env={}, capture_output=True, encoding="utf-8")
    assert ran.stdout == f"{store}|hook session-end --agent {agent}\n"
    assert servers[AGENTS[agent].servers_key]["recover"]["command"] == str(new) and finding()["status"] == "ok"
    cli("uninstall", agent)
    assert snapshot(user_home) == FILES[agent]


@every_agent
def test_windows_commands_are_known_again(agent, monkeypatch):
    path = r"C:\Program Files\uv\recover.EXE"
    monkeypatch.setattr("recovery.agents.schedule.job.program", lambda: [path])
    monkeypatch.setattr(sys, "platform", "win32")
    assert hook_program({"command": hook_command(AGENTS[agent], "prompt")}) == path


@every_agent
def test_windows_commands_suit_the_shell_that_runs_them(agent, monkeypatch):
    def fields(path):
        monkeypatch.setattr("recovery.agents.schedule.job.program", lambda: [path])
        return hook_fields(AGENTS[agent], hook_command(AGENTS[agent], "stop"))

    monkeypatch.setattr("recovery.agents.schedule.job.path_variables", dict)
    monkeypatch.setattr(sys, "platform", "win32")
    assert fields(r"C:\bin\recover.exe") == {"command": f"C:/bin/recover.exe hook stop --agent {agent}"}
    quoted = fields(r"C:\Pat O'Neil\recover.exe")
    assert quoted["command"] == rf"& 'C:\Pat O''Neil\recover.exe' hook stop --agent {agent}"
    assert quoted.get("shell") == ("powershell" if agent == "claude" else None)
    assert hook_program(quoted) == r"C:\Pat O'Neil\recover.exe"


@pytest.mark.parametrize(
    ("agent", "variable", "names"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", {"settings.json", ".claude.json"}),
        ("codex", "CODEX_HOME", {"hooks.json", "config.toml"}),
        ("gemini", "GEMINI_CLI_HOME", {".gemini/settings.json"}),
    ],
)
def test_home_overrides(agent, variable, names, cli, user_home, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, str(tmp_path / "elsewhere"))
    cli("install", agent)
    settings = {name for name in snapshot(tmp_path / "elsewhere") if not name.endswith(".md")}
    assert (settings, snapshot(user_home)) == (names, {})


@posix
def test_offers(cli, move, monkeypatch, tmp_path):
    script = move("bin")
    script.write_text(f'#!/bin/sh\necho "$*" >> "{tmp_path}/ran"\n', encoding="utf-8")
    assert "recover schedule --install" in cli("install", "claude").out and not (tmp_path / "ran").exists()
    assert cli("install", "claude", "--yes", "--json").json["next"] == []

    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\n\n")
    with os.fdopen(keyboard, "wb"), os.fdopen(terminal, encoding="utf-8") as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
        assert cli("install", "codex").err.count("[y/N]") == 2
    assert snapshot(tmp_path)["ran"] == "index\nschedule --install\nindex\n"


def test_any_other_agent_gets_text_to_paste(cli, user_home):
    told = cli("install", "opencode")
    assert '"mcpServers"' in told.out and "recover boot" in told.out and snapshot(user_home) == {}


VALUES = st.recursive(
    st.none() | st.integers() | st.text('"\\/*,:{}[]é\n'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('a"/,}'), inner, max_size=3),
)


@given(st.dictionaries(st.text('a"/,}'), VALUES, min_size=1), VALUES, st.sampled_from([None, 0, 2, "\t"]), st.data())
def test_json_edits_change_one_value_and_no_comment(data, value, indent, draw):
    text = json.dumps(data, indent=indent).replace("\n", ' // "a", }\n')
    added = json_text.put(text, ("new",), value)
    assert json_text.parse(added) == data | {"new": value}
    assert json_text.drop(added, ("new",)) == text
    key = draw.draw(st.sampled_from(sorted(data)))
    assert json_text.parse(json_text.drop(added, (key,))) == {k: data[k] for k in data if k != key} | {"new": value}
