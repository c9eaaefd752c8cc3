import shutil
from datetime import date, timedelta

import pytest

from tests.chat import Chat
from tests.conftest import Repo

REMOTE = "https://example.com/kiosk.git"


def logged(cli):
    return [entry["text"] for entry in cli("log", "--json").json["entries"]]


@pytest.mark.parametrize("start", ["no repository", "no commit", "a remote"])
@pytest.mark.parametrize("first", ["boot", "search"])
def test_everything_outlives_the_first_commit(cli, repo, tmp_path, home, monkeypatch, start, first):
    monkeypatch.chdir(repo.root)
    if start == "no repository":
        shutil.rmtree(repo.root / ".git")
    cli("log", "constraint", "Don't use lodash")
    if start == "a remote":
        repo.git("remote", "add", "origin", REMOTE)
    cli("task", "add", "Print receipts")
    chat = Chat(tmp_path / "s.jsonl", repo.root, day=date.today() - timedelta(1)).decide().user("go on")
    todos = [{"content": text, "status": "pending"} for text in ("Wire the till", "Paint the box")]
    cli(chat.call("TodoWrite", {"todos": todos}, "ok").run("make", None).path)
    ids = {task["text"]: task["id"] for task in cli("task", "--json").json["tasks"]}
    cli("task", "start", ids["Wire the till"])
    cli("dismiss", ids["Paint the box"])
    cli("close")
    assert cli("search", "lodash", "--json").json["results"]

    Repo(repo.root).commit("Start")
    if first == "boot":
        shutil.rmtree(home / "cache")
    else:
        for word in ("lodash", "SQLite"):
            assert word in cli("search", word, "--json").json["results"][0]["statement"]
    brief = cli("boot").out
    assert ("Don't use lodash" in brief, "SQLite instead of Redis" in brief) == (True, True)
    assert cli("check", "add lodash").status == 3
    tasks = [(task["text"], task["status"]) for task in cli("task", "--json").json["tasks"]]
    assert tasks == [("Wire the till", "in_progress"), ("Print receipts", "pending")]
    assert [path.parent.name for path in home.glob("handoffs/*/*")] == [cli("boot", "--json").json["key"]]
    assert cli("close").status == 0


def test_a_later_project_in_the_folder_has_its_own(cli, repo, tmp_path, monkeypatch):
    monkeypatch.chdir(repo.root)
    cli("log", "note", "First")
    repo.commit("Start")
    assert logged(cli) == ["First"]
    (tmp_path / "moved").mkdir()
    (repo.root / ".git").rename(tmp_path / "moved/.git")
    cli("log", "note", "Second")
    Repo(repo.root).commit("Another start")
    assert logged(cli) == ["Second"]
    monkeypatch.chdir(tmp_path / "moved")
    assert logged(cli) == ["First"]


def test_forgetting_the_project_takes_what_came_before_the_commit(cli, repo, home, monkeypatch):
    monkeypatch.chdir(repo.root)
    cli("log", "note", "An early thought")
    repo.commit("Start")
    assert cli("forget", "--project", repo.root, "--yes").status == 0
    assert not [path for path in home.glob("log/*") if b"early thought" in path.read_bytes()]
