import json
import os
import shutil
import subprocess
import sys

import pytest

from recovery.core import git
from recovery.core.errors import GitError
from recovery.core.repository import toplevel
from tests.chat import DECISION

BREAKAGES = ["another owner", "no git", "a damaged index", "a damaged branch", "a damaged HEAD"]


@pytest.fixture
def break_git(repo, monkeypatch, tmp_path):
    def spoil(how):
        if how == "another owner":
            monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
            monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        elif how == "no git":
            monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
        else:
            name = {"a damaged index": "index", "a damaged branch": "refs/heads/main", "a damaged HEAD": "HEAD"}[how]
            (repo.root / ".git" / name).write_bytes(b"broken")

    return spoil


def test_a_failure_gives_its_cause_and_the_next_step(repo, break_git):
    break_git("another owner")
    with pytest.raises(GitError, match=r"dubious ownership.*--add safe\.directory") as failure:
        git.tracked_files(repo.root)
    assert "\n" not in str(failure.value)


def test_no_commit_and_no_such_object_are_answers(repo):
    assert (git.head(repo.root), git.commit_messages(repo.root, 5)) == ("", [])
    assert not git.in_history(repo.root, "abcdef1")
    first = repo.commit("Start")
    assert (git.objects_named(repo.root, first[:7]), git.objects_named(repo.root, "f" * 40)) == ([first], [])
    assert (git.in_history(repo.root, first[:7]), git.in_history(repo.root, "abcdef1")) == (True, False)
    repo.git("commit", "-q", "--amend", "--allow-empty", "-m", "Start again")
    assert not git.in_history(repo.root, first)


def test_a_damaged_branch_is_not_taken_for_a_new_one(repo, break_git):
    repo.commit("Start")
    break_git("a damaged branch")
    with pytest.raises(GitError):
        git.commit_messages(repo.root, 5)


def test_without_a_repository_git_need_not_be_there(cli, repo, chat, break_git, monkeypatch):
    shutil.rmtree(repo.root / ".git")
    (repo.root / ".git").mkdir()  # git takes an empty one for none
    monkeypatch.chdir(repo.root)
    break_git("no git")
    assert toplevel(repo.root) is None
    assert cli(chat.decide().path, "--no-index", "--json").json["complete"]
    assert cli("boot", "--json").json["checkout"] is None


@pytest.mark.parametrize("how", BREAKAGES)
@pytest.mark.parametrize("command", [["triage"], ["--no-index"]])
def test_a_git_failure_never_gives_discard(cli, repo, chat, break_git, how, command):
    repo.write(".gitignore", "notes.md\n")
    repo.write("notes.md", DECISION)
    repo.commit("Start")
    break_git(how)
    outcome = cli(*command, chat.decide().path, "--json")
    report = outcome.json.get("sessions", [outcome.json])[0]
    assert (outcome.status, report["complete"], report["verdict"] != "discard") == (1, False, True)
    assert "git" in report["problems"][0]


@pytest.mark.parametrize("how", BREAKAGES)
def test_boot_hooks_and_doctor_say_that_git_failed(cli, key, repo, break_git, how):
    cli("log", "constraint", "Don't use lodash")
    break_git(how)
    problem = cli("boot", "--json").json["checkout"]["problem"]
    assert problem.startswith("git ")
    call = json.dumps({"cwd": str(repo.root), "session_id": "1"})
    words = [sys.executable, "-m", "recovery", "hook", "session-start"]
    patient = os.environ | {"RECOVER_HOOK_PATIENCE": "20"}
    hook = subprocess.run(words, input=call, capture_output=True, encoding="utf-8", env=patient).stdout
    for text in (cli("boot").out, hook):
        assert ("Don't use lodash" in text, "is not known: git " in text) == (True, True)
    doctor = cli("doctor", "--json")
    assert (doctor.status, problem in [finding["detail"] for finding in doctor.json["findings"]]) == (1, True)


@pytest.mark.parametrize("how", BREAKAGES)
def test_check_never_passes_when_git_fails(cli, key, repo, break_git, how):
    repo.write("app.js", "import _ from 'lodash'\n")
    break_git(how)
    assert [cli("check", *words).status for words in ([], ["--staged"])] == [1, 1]
