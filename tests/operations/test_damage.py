"""A damaged store never passes for an empty one."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from recovery.memory import logbook
from recovery.store import log
from tests.builders import record, save

RULE = "Never use floats for money"
SAID = "store is damaged"


@pytest.fixture
def hook(repo):
    def run(event, session="new"):
        call = {"session_id": session, "cwd": str(repo.root), "prompt": "Use floats for money"}
        command, patient = [sys.executable, "-m", "recovery", "hook", event], {"RECOVER_HOOK_PATIENCE": "30"}
        done = subprocess.run(command, input=json.dumps(call).encode(), capture_output=True, env=os.environ | patient)
        return done.stdout.decode()

    return run


def assert_all_say_so(cli, hook):
    check, why = cli("check", "Use floats for money"), cli("why", "no floats for money")
    outputs = [cli("boot").out, hook("session-start"), hook("prompt"), check.out, why.out]
    assert [SAID in " ".join(each.split()) for each in outputs] == [True] * 5
    assert "No session of this project" not in outputs[0]
    assert "no standing rules" not in check.out
    assert (check.status, why.status, cli("doctor").status) == (1, 1, 1)


@pytest.mark.parametrize(
    "damage",
    [
        lambda line: b"\0" * 40 + b"\n",
        lambda line: line[:150] + b"\n",
        lambda line: line[:150],
        lambda line: line.replace(b"constraint", b"constrXint"),
        lambda line: b"",
    ],
    ids=["garbage", "cut", "file cut", "field", "deleted"],
)
def test_a_damaged_line_of_the_log(cli, hook, key, damage):
    file = logbook.add(key, "constraint", RULE).log_file
    whole = file.read_bytes()
    *others, line = whole.splitlines(keepends=True)
    file.write_bytes(b"".join(others) + damage(line))
    assert_all_say_so(cli, hook)
    file.write_bytes(whole)
    assert SAID not in cli("boot").out
    assert cli("check", "Use floats for money").status == 3


@pytest.mark.parametrize("kept", [10, -10])
def test_a_damaged_record(cli, hook, say, home, kept):
    say(1, RULE, by="user", kind="constraint")
    (file,) = (home / "records").iterdir()
    file.write_bytes(file.read_bytes()[:kept])
    assert_all_say_so(cli, hook)


def test_damage_in_another_project_and_a_write_that_never_finished_are_not_said(cli, key, home):
    other = home / "records" / f"{save(record('other', ['Some words'], project='0' * 12)).id}.jsonl"
    other.write_bytes(other.read_bytes()[:-5])
    file = logbook.add(key, "constraint", RULE).log_file
    with file.open("ab") as stream:
        stream.write(b'{"format_version":1,"id":"ab')
    assert SAID not in cli("boot").out
    logbook.add(key, "fact", "Builds need Java")
    assert SAID not in cli("boot").out


def test_a_loss_that_was_accepted_is_no_longer_said(cli, key, home):
    logbook.add(key, "constraint", RULE).log_file.unlink()
    assert SAID in cli("boot").out
    shutil.rmtree(home / "marks")
    assert SAID not in cli("boot").out


def test_doctor_names_a_record_that_vanished_and_not_one_that_was_forgotten(cli, home):
    lost, forgotten = (save(record(name, ["Some words"])).id for name in ("lost", "forgotten"))
    cli("forget", forgotten)
    (home / "records" / f"{lost}.jsonl").unlink()
    shutil.rmtree(home / "cache")
    outcome = cli("doctor", "--json")
    (problem,) = (each for each in outcome.json["findings"] if each["status"] == "problem")
    assert (outcome.status, problem["facts"]["vanished"]) == (1, [lost])
    save(record("lost", ["Some words"]))
    assert cli("doctor").status == 0


def test_doctor_finds_any_file_of_the_index_that_was_cut(cli, stored, home):
    cli("search", "--all", "kiosks")
    files = [path for path in home.glob("cache/index-*/*.lance/_indices/**/*") if path.is_file()]
    assert files
    for path in files:
        whole = path.read_bytes()
        path.write_bytes(whole[: len(whole) // 2])
        assert cli("doctor").status == 1, path.name
        path.write_bytes(whole)
    assert cli("doctor").status == 0


@pytest.mark.parametrize("name", ["{} (conflicted copy).jsonl", "{}.sync-conflict-1.jsonl", "{}.jsonl.conflict1"])
def test_forgetting_reaches_the_copies_that_file_sync_made(cli, stored, decision, home, holding, name):
    cli("confirm", decision.id)
    for path in (*(home / "records").iterdir(), *log.files()):
        shutil.copy(path, path.with_name(name.format(path.stem)))
    shutil.copy(home / "cache/state.db", home / "cache/state.db.conflict1")
    assert cli("forget", decision.id).status == 0
    assert holding("kiosks run offline") == []
    assert home / "records" / name.format(stored.id) in holding("cache.py")


@pytest.mark.parametrize("what", ["item", "session", "entry", "project"])
def test_a_tombstone_that_comes_by_file_sync_is_carried_out(cli, hook, key, say, home, holding, monkeypatch, what):
    target = logbook.add(key, "constraint", RULE).id if what == "entry" else say(1, RULE, by="user", kind="constraint")
    if what == "session":
        target = next((home / "records").iterdir()).stem
    logbook.add(key, "fact", "Builds need Java")
    assert RULE in hook("prompt", "first")
    with monkeypatch.context() as patch:
        patch.setenv("RECOVER_HOME", str(other := shutil.copytree(home, home.with_name("other"))))
        patch.setattr(log, "_machine", lambda: "other")
        assert cli("forget", *(["--project", ".", "--yes"] if what == "project" else [target])).status == 0
    shutil.copy(next(other.glob("log/*-other.jsonl")), home / "log")
    assert RULE not in hook("prompt") + hook("session-start")
    assert RULE not in cli("search", "floats for money").out
    assert holding(RULE) == []


def test_a_forgotten_record_that_file_sync_brings_back_goes_again(cli, say, home, holding):
    point = say(1, RULE, by="user", kind="constraint")
    (file,) = (home / "records").iterdir()
    whole = file.read_bytes()
    cli("forget", point)
    file.write_bytes(whole)
    assert RULE not in cli("boot").out
    assert holding(RULE) == []


@pytest.mark.skipif(os.name != "posix", reason="named pipes")
def test_a_pipe_is_refused_and_never_waited_for(cli, key, tmp_path, home):
    os.mkfifo(pipe := tmp_path / "pipe.zip")
    assert [cli(command, pipe).status for command in ("import", "export")] == [1, 1]
    logbook.add(key, "fact", "Builds need Java")
    os.mkfifo(home / "records" / f"{'a' * 12}.jsonl")
    assert SAID in cli("boot").out
    os.mkfifo(home / "log" / "pipe.jsonl")
    assert "pipe.jsonl" in cli("boot").err


@pytest.mark.skipif(os.name != "posix", reason="links")
@pytest.mark.parametrize(
    "words", ["forget --yes --project", "forget --allow --project", "export --project", "search --file", "why"]
)
def test_a_loop_of_links_is_no_crash(cli, key, repo, words):
    (repo.root / "loop").symlink_to("loop")
    outcome = cli(*words.split(), "loop")
    assert outcome.status == 0 or "loop" in outcome.err


def test_an_agent_filter_without_a_letter_is_refused(cli, key):
    assert cli("search", "cache", "--agent", "%").status == 2


def test_gits_own_output_settings_change_nothing(cli, key, repo):
    repo.commit("Add the café")
    repo.git("config", "i18n.logOutputEncoding", "UTF-16")
    repo.git("config", "color.ui", "always")
    assert "Add the café" in cli("boot").out
