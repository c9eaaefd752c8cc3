import json
import shutil
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import pytest

import recovery
from recovery.memory import events, logbook
from recovery.store import log

REDIS = "Keep the price cache in Redis for the kiosks"
SQLITE = "Keep the price cache in SQLite instead of Redis for the kiosks"


@pytest.fixture(autouse=True)
def here(repo, monkeypatch):
    repo.commit("Start")
    monkeypatch.chdir(repo.root)


@pytest.fixture
def write(cli):
    return lambda *words: cli("log", *words, "--json").json["entry"]


def listed(cli):
    return {entry["id"]: entry for entry in cli("log", "--json").json["entries"]}


def found(cli, *words):
    return cli("search", *words, "--json").json["results"]


def problems(cli, status="problem"):
    findings = cli("doctor", "--json").json["findings"]
    return [each["detail"] for each in findings if each["topic"] == "Log" and each["status"] == status]


def stored(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_an_entry_is_stored_redacted_with_its_date_and_file(cli, write, home, repo, monkeypatch):
    secret = "ghp_" + "aB3dE5gH7j" * 4
    monkeypatch.chdir(repo.write("deploy/run.sh", "").parent)
    entry = write("fact", f"The token {secret} expires tomorrow", "--why", secret, "--file", "run.sh")
    assert entry["dates"] == [str(date.today() + timedelta(1))]
    assert (entry["files"], entry["by"], entry["pending"]) == (["deploy/run.sh"], "user", False)
    assert listed(cli) == {entry["id"]: entry}
    assert secret.encode() not in stored(home)
    assert logbook.replay("another project").entries == []


@pytest.mark.parametrize("words", [("idea", "x"), ("note", " "), ("note", "--why", "x"), ("note", "x" * 10_001)])
def test_bad_input_stores_nothing(cli, words):
    assert cli("log", *words).status == 2
    assert not log.files()


def test_a_reversal_is_announced_and_can_be_undone(cli, write):
    old, other = write("decision", REDIS)["id"], write("decision", "Print receipts with the thermal printer")["id"]
    assert f"recover confirm {old[:8]}" in cli("log", "decision", SQLITE).out
    entries = listed(cli)
    assert (entries[old]["superseded_by"], entries[other]["superseded_by"]) == (list(entries)[-1], None)
    cli("confirm", old[:8])
    assert listed(cli)[old]["superseded_by"] is None


@pytest.mark.parametrize("kind", ["decision", "ruled_out"])
def test_an_agent_reverses_the_user_only_once_ratified(cli, write, kind):
    old = write("decision", REDIS)["id"]
    new = write(kind, "Something else", "--by", "agent", "--replaces", old[:6])
    assert new["pending"]
    assert listed(cli)[old]["superseded_by"] is None
    assert not cli("confirm", new["id"], "--json").json["entry"]["pending"]
    assert listed(cli)[old]["superseded_by"] == new["id"]
    cli("dismiss", new["id"])
    assert [(key, entry["superseded_by"]) for key, entry in listed(cli).items()] == [(old, None)]


def test_search_follows_the_log_with_no_session_stored(cli, write):
    write("note", "The kiosks reboot at night")
    fact = write("fact", "Staging runs in eu-west-2", "--file", "deploy.tf")["id"]
    (result,) = found(cli, "staging", "--kind", "fact")
    line = Path(result["transcript"]).read_text(encoding="utf-8").splitlines()[result["evidence"][0]["line"] - 1]
    assert json.loads(line)["id"] == result["id"] == fact
    assert [each["id"] for each in found(cli, "--file", "deploy.tf")] == [fact]

    cli("correct", fact, "Staging runs in Frankfurt")
    assert cli("index", "--rebuild").status == 0
    assert found(cli, "staging")[0]["statement"] == "Staging runs in Frankfurt"
    cli("dismiss", fact)
    assert found(cli, "staging") == []
    assert "Dismissed" in cli("show", fact).out
    recovery.confirm(fact)
    assert found(cli, "staging")[0]["id"] == fact


def test_search_puts_the_successor_first(cli, write):
    old, new = write("decision", REDIS)["id"], write("decision", SQLITE)["id"]
    assert [(each["id"], each["superseded_by"]) for each in found(cli, REDIS)] == [(new, None), (old, new)]


def test_forgetting_takes_the_corrections_and_is_no_loss(cli, write, home):
    write("note", "The kiosks reboot at night")
    key = write("note", "Zanzibar is the code name " * 20)["id"]
    cli("correct", key, "Zanzibar was the code name")
    assert found(cli, "Zanzibar")
    recovery.forget(key)
    assert b"Zanzibar" not in stored(home)
    assert found(cli, "Zanzibar") == []
    assert problems(cli) == []


def test_doctor_fails_on_a_file_that_was_ever_shorter(cli, write, home):
    path = Path(write("note", "one")["log_file"])
    first = path.read_bytes()
    write("note", "two")
    whole = path.read_bytes()
    path.write_bytes(first)
    shutil.rmtree(home / "cache")
    assert cli("doctor").status == 1
    path.write_bytes(whole)
    assert problems(cli) == []

    path.write_bytes(first)
    write("note", "growing again hides nothing " * 20)
    assert problems(cli) == [f"{path} has lost {len(whole) - len(first)} bytes."]
    path.unlink()
    assert problems(cli) == [f"{path} has vanished."]
    (home / "marks" / f"{path.name}.mark").unlink()
    assert problems(cli) == []


def test_a_rewrite_that_was_synced_in_is_no_loss(cli, write, home, tmp_path):
    key = write("note", "long " * 500)["id"]
    shutil.copytree(home / "marks", tmp_path / "marks")
    recovery.forget(key)
    shutil.copytree(tmp_path / "marks", home / "marks", dirs_exist_ok=True)
    assert problems(cli) == []


def test_damaged_lines_are_reported_and_passed_over(cli, write):
    with Path(write("note", "one")["log_file"]).open("ab") as file:
        file.write(b'{"type":"logged","fie')
    write("note", "two")
    (project,) = {entry.project for entry in log.entries()}
    log.append(events.LOGGED, project, {"kind": ["note"], "text": 3})
    assert [entry["text"] for entry in listed(cli).values()] == ["one", "two"]
    assert "at line 3" in problems(cli, "note")[0]  # after the project's signs and the first note
    assert "at line 5" in problems(cli)[0]


def test_parallel_writers_lose_nothing(cli):
    script = "import sys, recovery\nfor n in range(25): recovery.logbook.add('p', 'note', f'{sys.argv[1]} {n}')"
    writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abcd"]
    assert [writer.wait() for writer in writers] == [0] * 4
    texts = [entry.text for entry in logbook.replay("p").entries]
    assert sorted(texts, key=lambda text: text[0]) == [f"{name} {n}" for name in "abcd" for n in range(25)]
    assert problems(cli) == problems(cli, "note") == []


def test_replay_imports_nothing_heavy():
    script = (
        "import sys, recovery; recovery.logbook.replay('p'); recovery.ledger.tasks('p', fresh=False)\n"
        "assert not {'pydantic', 'dataclasses', 'jsonlines'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    "texts",
    [
        ("Raising the worker pool size to 8", "Raising the worker pool size to 16"),
        ("Caching kiosk prices in Redis instead of SQLite", "Caching kiosk prices in SQLite instead of Redis"),
    ],
)
def test_a_dead_end_replaces_another_only_by_name(cli, write, texts):
    first, _ = (write("ruled_out", text) for text in texts)
    assert [entry["superseded_by"] for entry in listed(cli).values()] == [None, None]
    third = write("ruled_out", "Any tuning at all", "--replaces", first["id"])
    assert listed(cli)[first["id"]]["superseded_by"] == third["id"]


def test_a_kind_may_be_typed_as_it_is_shown(write):
    assert [write(kind, "Redis")["kind"] for kind in ("ruled-out", "Open question")] == ["ruled_out", "open_question"]
