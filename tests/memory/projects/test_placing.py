import shlex
from pathlib import Path

import pytest

import recovery
from tests.conftest import Repo

FILES = ("src/cart.py", "src/till.py", "tests/test_till.py")
SHOP = "git@example.com:team/shop.git"


def edits(*files):
    def script(chat):
        chat.user("Fix the till")
        for file in files:
            chat.edit(file)
        chat.agent("Done.")

    return script


def runs(command, output, *files):
    return lambda chat: edits(*files)(chat.user("Ship it").run(command, output))


def index(cli, *words):
    return cli("index", "--jobs", "1", "--json", *words).json


def stored_and_listed(cli, folder):
    return recovery.boot(folder).session_count, len(cli("triage", "--workspace", folder, "--json").json["sessions"])


@pytest.fixture
def shop(repo):
    for file in FILES:
        repo.write(file, "")
    repo.commit("Start")
    repo.git("remote", "add", "origin", SHOP)
    return repo


def test_sessions_of_deleted_worktrees_and_a_former_name_join_their_project(cli, shop, session, tmp_path, monkeypatch):
    first, second = shop.git("rev-parse", "--short", "HEAD"), shop.commit("Round to cents")[:7]
    session(1)
    session(2, edits(*FILES), cwd=tmp_path / "former-name")
    session(3, edits(), cwd=tmp_path / "former-name")
    session(4, runs("git push", "To https://example.com/team/shop\n * [new branch]"), cwd=tmp_path / "trees/a")
    session(5, runs("git log", f"log:\n{second} Round\n{first} Start\n", FILES[0]), cwd=tmp_path / "trees/b")
    session(6, edits(FILES[0]), cwd=shop.root / ".worktrees/c")
    session(7, edits("cart.py", "till.py"), cwd=shop.root / ".worktrees/d/src")
    monkeypatch.chdir(tmp_path)
    summary = index(cli)
    assert (summary["placed"], summary["unplaced"], stored_and_listed(cli, shop.root)) == (6, 0, (7, 7))
    assert index(cli)["placed"] == 0


@pytest.mark.parametrize(
    "script",
    [
        edits("README.md", "app/a.js", "app/b.js", "app/c.js", "app/d.js"),
        runs("git push", "To example.com:team/blog.git\n", *FILES),
        lambda chat: chat.user("How does https://example.com/team/shop do it?").agent("With a cart."),
    ],
    ids=["a namesake", "grown from the same starter", "a mention"],
)
def test_a_stranger_does_not_join(cli, shop, session, tmp_path, script):
    shop.write("README.md", "")
    session(1)
    session(2, script, cwd=tmp_path / "gone" / shop.root.name)
    assert (index(cli)["unplaced"], stored_and_listed(cli, shop.root)) == (1, (1, 1))


def test_a_session_that_fits_two_projects_joins_neither(cli, shop, session, tmp_path):
    twin = Repo(tmp_path / "twin")
    for file in FILES:
        twin.write(file, "")
    own = twin.commit("Another start")[:7]
    session(1)
    session(2, cwd=twin.root)
    session(3, edits(*FILES), cwd=tmp_path / "gone")
    session(4, runs("git commit", f"[main {own}] Another start", *FILES), cwd=tmp_path / "gone-too")
    assert index(cli)["unplaced"] == 1
    assert [stored_and_listed(cli, each.root) for each in (shop, twin)] == [(1, 1), (2, 2)]


def test_what_cannot_be_placed_is_counted_with_the_command_that_places_it(cli, shop, session, tmp_path):
    gone = tmp_path / "it's gone"
    session(1, edits(), cwd=gone)
    session(2, edits(), cwd=gone)
    out = cli("index", "--jobs", "1").out
    [folder] = index(cli)["unplaced_folders"]
    assert (folder["sessions"], Path(folder["folder"]), folder["command"] in out) == (2, gone, True)
    _, _, *words = (shop.root if word == "PROJECT" else word for word in shlex.split(folder["command"]))
    summary = index(cli, *words)
    assert (summary["problems"], summary["unplaced"], recovery.boot(shop.root).session_count) == ([], 0, 2)


def test_a_later_run_places_them_once_the_project_is_known(cli, shop, session, tmp_path, monkeypatch):
    kept, deleted = (session(1, edits(*FILES), cwd=tmp_path / name) for name in ("a", "b"))
    monkeypatch.chdir(tmp_path)
    assert index(cli)["unplaced"] == 2
    deleted.path.unlink()
    recovery.logbook.add(shop.root, "note", "Now it is known")
    assert (index(cli)["placed"], recovery.boot(shop.root).session_count, kept.path.exists()) == (2, 2, True)
    monkeypatch.chdir(shop.root)
    assert cli("search", "fix the till", "--json").json["results"]


def test_index_says_that_git_failed_and_checks_again_once_it_works(cli, shop, session, monkeypatch):
    session(1)
    with monkeypatch.context() as broken:
        broken.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        broken.setenv("GIT_CONFIG_NOSYSTEM", "1")
        for _ in range(2):
            assert "safe.directory" in index(cli)["problems"][0]["reason"]
    assert (index(cli)["problems"], recovery.boot().session_count) == ([], 1)
