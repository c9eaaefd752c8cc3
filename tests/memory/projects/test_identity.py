import json
import os
import shutil
import subprocess
import sys

import pytest

import recovery
from recovery import ledger, logbook, project_key
from recovery.core.ids import digest
from recovery.core.locks import locked
from recovery.store import log
from tests.chat import Chat
from tests.conftest import Repo

RULE = "Don't use lodash"
SHOP, BLOG, STARTER = (f"https://example.com/team/{name}.git" for name in ("shop", "blog", "starter"))


def remembered(folder):
    return [entry.text for entry in recovery.boot(folder).standing]


def clone(source, target, *options, origin=None):
    source.git("clone", "-q", *options, source.root.as_uri(), str(target))
    cloned = Repo(target)
    if origin:
        cloned.git("remote", "set-url", "origin", origin)
    elif origin == "":
        cloned.git("remote", "remove", "origin")
    return cloned


def drop_signs(home):
    """Leave the store as a release that kept no signs would have."""
    log.rewrite(lambda entry: None if entry.type == log.SIGNS else entry, [])
    shutil.rmtree(home / "cache")


def amend_the_root(repo, _):
    repo.git("checkout", "-q", "-B", "main", "HEAD~")
    repo.git("commit", "-q", "--amend", "--allow-empty", "-m", "A better start")
    return repo.root


def start_an_orphan_branch(repo, _):
    repo.git("checkout", "-q", "--orphan", "pages")
    repo.commit("Pages")
    return repo.root


def rename(repo, elsewhere):
    return repo.root.rename(elsewhere)


def move_to_another_disk(repo, elsewhere):
    shutil.copytree(repo.root, elsewhere)
    repo.root.rename(repo.root.with_name("trash"))
    return elsewhere


def change_the_remote(repo, _):
    repo.git("config", "remote.origin.url", "git@elsewhere.org:new/name.git")
    return repo.root


def add_a_worktree(repo, elsewhere):
    repo.git("worktree", "add", "-q", str(elsewhere))
    return elsewhere


def clone_shallow(repo, elsewhere):
    return clone(repo, elsewhere, "--depth=1").root


CHANGES = [
    amend_the_root,
    start_an_orphan_branch,
    rename,
    move_to_another_disk,
    change_the_remote,
    add_a_worktree,
    clone_shallow,
]


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("store", ["new", "new, with a remote", "old"])
def test_a_project_keeps_its_memory(cli, repo, tmp_path, home, monkeypatch, change, store):
    repo.commit("Start")
    repo.commit("Go on")
    if "remote" in store:
        repo.git("remote", "add", "origin", SHOP)
    logbook.add(project_key(repo.root), "constraint", RULE)
    if store == "old":
        drop_signs(home)
    monkeypatch.chdir(change(repo, tmp_path / "elsewhere"))
    assert (remembered("."), cli("check", "add lodash").status) == ([RULE], 3)
    cli("log", "note", "And then")
    assert remembered(".") == [RULE, "And then"]


@pytest.mark.parametrize("store", ["new", "old"])
@pytest.mark.parametrize("depth", [[], ["--depth=1"]])
def test_a_clone_over_another_protocol_has_the_sessions(cli, key, repo, chat, home, tmp_path, store, depth):
    repo.git("remote", "add", "origin", "https://kim:hunter2secret@example.com/team/shop.git")
    repo.commit("Go on")
    cli(chat.decide().path, "--no-index")
    assert not [path for path in home.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]
    if store == "old":
        drop_signs(home)
    other = clone(repo, tmp_path / "other", *depth, origin="git@example.com:team/shop")
    assert recovery.boot(other.root).session_count == 1


@pytest.mark.parametrize("origins", [(SHOP, BLOG), ("", ""), (SHOP, ""), ("", BLOG)])
@pytest.mark.parametrize("grown", [True, False])
@pytest.mark.parametrize("starter_is_known", [True, False])
def test_projects_grown_from_one_starter_are_two(repo, tmp_path, origins, grown, starter_is_known):
    repo.commit("A starter")
    if starter_is_known:
        logbook.add(repo.root, "note", "starter")
    twins = [clone(repo, tmp_path / name, origin=url) for name, url in zip(("shop", "blog"), origins, strict=True)]
    for twin in twins:
        twin.git("remote", "add", "upstream", STARTER)
        if grown:
            twin.commit(f"Become a {twin.root.name}")
        logbook.add(twin.root, "note", twin.root.name)
    assert [remembered(twin.root) for twin in twins] == [["shop"], ["blog"]]


def test_a_starter_that_was_the_origin_at_first_does_not_join_its_offspring(repo, tmp_path):
    repo.commit("A starter")
    shop = clone(repo, tmp_path / "shop", origin=STARTER)
    logbook.add(shop.root, "note", "shop")
    shop.git("remote", "set-url", "origin", SHOP)
    assert (remembered(shop.root), remembered(clone(repo, tmp_path / "blog", origin=STARTER).root)) == (["shop"], [])


def test_a_fork_is_the_same_project(key, repo, tmp_path):
    repo.git("remote", "add", "origin", SHOP)
    logbook.add(key, "constraint", RULE)
    fork = clone(repo, tmp_path / "fork", origin="https://example.com/kim/shop")
    fork.git("remote", "add", "upstream", SHOP)
    assert remembered(fork.root) == [RULE]


def test_checkouts_that_shared_a_key_in_an_old_store_keep_it(key, repo, tmp_path, home):
    mirror = clone(repo, tmp_path / "mirror", origin=BLOG)
    repo.git("remote", "add", "origin", SHOP)
    logbook.add(key, "constraint", RULE)
    drop_signs(home)
    logbook.add(repo.root, "note", "And then")
    assert remembered(mirror.root) == [RULE, "And then"]


def test_the_key_comes_from_the_root_commit_and_asking_writes_nothing(repo, home):
    assert project_key(repo.root) == digest("project", repo.root)
    first = repo.commit("Start")
    repo.commit("Go on")
    assert (project_key(repo.write("src/a.py", "").parent), home.exists()) == (digest("project", first), False)


def test_a_known_project_is_found_without_git_or_a_cache(key, repo, home, tmp_path, monkeypatch):
    logbook.add(key, "note", "Known")
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    assert project_key(repo.root) == key
    shutil.rmtree(home / "cache")
    assert (project_key(repo.root), (home / "cache").exists()) == (key, False)


def test_signs_are_logged_only_when_new(key, repo):
    for number in range(5):
        logbook.add(key, "note", f"Note {number}")
        repo.commit(f"Step {number}")
    assert len(list(log.entries(log.SIGNS))) == 2


def test_a_hook_just_after_the_first_commit_waits_for_no_lock(repo):
    logbook.add(repo.root, "constraint", RULE)
    repo.commit("Start")
    words, call = [sys.executable, "-m", "recovery", "hook", "session-start"], json.dumps({"cwd": str(repo.root)})
    patient = os.environ | {"RECOVER_HOOK_PATIENCE": "5"}
    with locked("log"), locked("projects"):
        assert RULE in subprocess.run(words, input=call, capture_output=True, encoding="utf-8", env=patient).stdout


def test_the_logbook_and_the_ledger_take_a_folder(key, repo):
    for project in (".", repo.root, str(repo.root), key):
        logbook.add(project, "note", "A note")
        ledger.update(project, ledger.add(project, "A task").id, status="in_progress")
    assert (len(remembered(".")), len(recovery.boot().threads)) == (4, 4)
    assert (len(logbook.replay(".").entries), len(ledger.tasks(repo.root))) == (4, 4)
    with pytest.raises(recovery.UsageError, match="not a folder"):
        logbook.add("no/such/folder", "note", "Lost")


@pytest.mark.parametrize("origin", [SHOP, None])
def test_two_machines_that_keyed_a_project_apart_come_together(cli, repo, tmp_path, monkeypatch, origin):
    def on(machine):
        monkeypatch.setenv("RECOVER_HOME", str(tmp_path / machine))

    on("first")
    logbook.add(repo.root, "note", "Before any commit")
    repo.commit("Start")
    if origin:
        repo.git("remote", "add", "origin", origin)
    other = clone(repo, tmp_path / "other", origin=SHOP)
    recovery.export_archive(tmp_path / "first.zip")
    on("second")
    logbook.add(other.root, "note", "In the clone")
    cli(Chat(tmp_path / "s.jsonl", other.root).decide().path, "--no-index")
    recovery.export_archive(tmp_path / "second.zip")
    for machine, archive, folder in (("first", "second.zip", repo.root), ("second", "first.zip", other.root)):
        on(machine)
        recovery.import_archives([tmp_path / archive])
        assert (remembered(folder), recovery.boot(folder).session_count) == (["In the clone", "Before any commit"], 1)


def test_a_forgotten_project_leaves_no_path_and_stays_forgotten(cli, repo, home, tmp_path):
    logbook.add(repo.root, "note", "Before any commit")
    repo.commit("Start")
    recovery.export_archive(tmp_path / "before.zip")
    recovery.forget_project(repo.root)
    recovery.import_archives([tmp_path / "before.zip"])
    assert not [path for path in home.rglob("*") if path.is_file() and os.fsencode(repo.root) in path.read_bytes()]
    renamed = repo.root.rename(tmp_path / "renamed")
    chat = Chat(tmp_path / "s.jsonl", renamed).decide()
    assert cli(chat.path, "--no-index", "--json").json["forgotten"]
    assert not [path for path in home.glob("log/*") if os.fsencode(renamed) in path.read_bytes()]
    recovery.allow_again(project=renamed)
    cli(chat.path, "--no-index")
    assert recovery.boot(renamed).session_count == 1


def test_what_an_older_release_moved_stays_moved(repo):
    early = digest("project", repo.root)
    log.append("logged", early, {"kind": "constraint", "text": RULE, "by": "user"})
    assert remembered(repo.root) == [RULE]
    settled = digest("project", repo.commit("Start"))
    assert remembered(repo.root) == [RULE]
    log.append(log.MOVED, settled, {"former": [early], "interim": False})
    assert (project_key(repo.root), remembered(repo.root)) == (settled, [RULE])
