"""The README's examples run, and the manual's links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from tests.chat import Chat
from tests.conftest import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "training/README.md", ROOT / "samples/README.md"]


def test_the_output_shown_is_real(cli, monkeypatch):
    command, *shown = re.search(r"```console\n\$ (.*?)```", README, re.DOTALL)[1].splitlines()
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("COLUMNS", "100")
    printed = iter(line.rstrip() for line in cli(*shlex.split(command)[1:], "--no-index").out.splitlines())
    assert [line for line in shown if line != "…" and line not in printed] == []


def test_the_commands_run_in_a_project_whose_session_died(cli, repo, monkeypatch):
    repo.write("cache.py", "")
    repo.commit("Start")
    transcript = Path.home() / ".claude/projects/project/11111111-2222-4333-8444-555555555555.jsonl"
    Chat(transcript, repo.root).decide().user("run the tests").run("pytest", output=None)
    monkeypatch.chdir(repo.root)
    commands = [shlex.split(line, comments=True) for line in re.findall(r"^recover\b.*", README, re.MULTILINE)]
    outcomes = {" ".join(words[:2]): cli(*words[1:]) for words in commands}
    assert {command: outcome.err for command, outcome in outcomes.items() if outcome.status} == {}
    assert outcomes["recover"].out.startswith("RECOVER")
    assert "kiosks run offline" in outcomes["recover search"].out
    assert "Keep prices in SQLite" in outcomes["recover boot"].out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_page_is_in_the_manual():
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in README] == []
