"""The plugins in the repository, and the skill that `recover install` writes."""

import json
import runpy
import shlex
import subprocess
import sys

import pytest

from recovery.agents.install.entries import AGENTS
from recovery.agents.install.skills import READER, SKILL

every_agent = pytest.mark.parametrize("agent", AGENTS)


def test_the_plugins_are_current(pytestconfig):
    root = pytestconfig.rootpath
    paths = (path for name in ("plugins", ".claude-plugin", ".agents") for path in (root / name).rglob("*"))
    on_disk = {path.relative_to(root).as_posix(): path.read_text(encoding="utf-8") for path in paths if path.is_file()}
    assert on_disk == runpy.run_path(str(root / "scripts/plugins.py"))["generated"](), "Run `make docs`."


@every_agent
def test_install_writes_the_plugins_skill_and_uninstall_leaves_no_folder(agent, cli, user_home, pytestconfig):
    folder, plugin = user_home / f".{agent}", pytestconfig.rootpath / "plugins" / agent
    cli("install", agent)
    assert (folder / SKILL).read_text(encoding="utf-8").startswith((plugin / SKILL).read_text(encoding="utf-8"))
    assert (folder / READER).exists() == (plugin / READER).exists() == (agent != "codex")
    cli("uninstall", agent)
    assert not list(folder.iterdir())


def test_a_skill_that_the_user_took_over_is_left_alone(cli, user_home):
    cli("install", "claude")
    (skill := user_home / ".claude" / SKILL).write_text("Mine.", encoding="utf-8")
    assert cli("install", "claude", "--json").json["files"] == []
    cli("uninstall", "claude")
    assert skill.read_text(encoding="utf-8") == "Mine."


@every_agent
def test_the_plugins_hook_gives_the_brief_unless_install_does(agent, cli, repo, pytestconfig, monkeypatch):
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("RECOVER_HOOK_PATIENCE", "30")
    cli("log", "constraint", "Receipts are 42 columns wide")
    hooks = json.loads((pytestconfig.rootpath / "plugins" / agent / "hooks/hooks.json").read_text(encoding="utf-8"))
    _, *words = shlex.split(hooks["hooks"]["SessionStart"][0]["hooks"][0]["command"])

    def said():
        return subprocess.check_output([sys.executable, "-m", "recovery", *words], input="{}", encoding="utf-8")

    assert "42 columns" in said()
    cli("install", agent)
    assert "42 columns" not in said()
