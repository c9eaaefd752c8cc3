"""The README's examples run."""

import re
import shlex
import shutil
from pathlib import Path

from tests.chat import Chat
from tests.conftest import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_output_shown_is_what_the_demos_recorded_answers_give(cli, samples, tmp_path, monkeypatch):
    shown = re.search(r"```console\n(.*?)```", README, re.DOTALL)[1].splitlines()
    sample = shutil.copytree(samples / "advisory", tmp_path / "advisory")
    monkeypatch.setenv("COLUMNS", "100")
    outcome = cli(
        sample / "hung.jsonl",
        "--workspace",
        sample / "workspace",
        "--model",
        f"exchange:{sample / 'answers'}",
        "--no-index",
    )
    printed = iter(line.rstrip() for line in outcome.out.splitlines())
    assert [line for line in shown if line != "…" and line not in printed] == []


def test_the_commands_run_in_a_project_whose_session_died(cli, repo, monkeypatch, tmp_path):
    (programs := tmp_path / "bin").mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    (programs / "claude").touch(0o755)
    monkeypatch.setenv("PATH", str(programs))
    repo.write("cache.py", "")
    repo.commit("Start")
    transcript = Path.home() / ".claude/projects/project/11111111-2222-4333-8444-555555555555.jsonl"
    Chat(transcript, repo.root).decide().user("run the tests").run("pytest", output=None)
    monkeypatch.chdir(repo.root)
    commands = [shlex.split(line, comments=True) for line in re.findall(r"^recover\b.*", README, re.MULTILINE)]
    # Else they start an agent, ask questions, and serve until they are stopped. test_wheel.py serves the page.
    dry = {"resume": ["--dry-run"], "setup": ["--dry-run"], "review": ["--help"]}
    outcomes = {" ".join(words[:2]): cli(*words[1:], *dry.get("".join(words[1:2]), [])) for words in commands}
    assert {command: outcome.err for command, outcome in outcomes.items() if outcome.status} == {}
    assert outcomes["recover"].out.startswith("RECOVER")
    assert "kiosks run offline" in " ".join(outcomes["recover search"].out.split())
    assert "Keep prices in SQLite" in outcomes["recover boot"].out
    assert "Keep prices in SQLite" in outcomes["recover why"].out
    assert list(repo.root.glob("docs/decisions/*keep-prices-in-sqlite*.md"))


def test_each_row_of_figures_is_on_the_figures_page():
    page = (ROOT / "docs" / "figures.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\|[^|]+(\| \d[^|]*\| \d[^|]*\|)$", README, re.MULTILINE)
    assert rows
    assert [row for row in rows if re.sub(r"(\d\d)%", r"0.\1", row) not in page] == []
