"""Version 0.1.0 wrote this store for two projects under /home/dev. If a test fails, change the code and not the fixture.

`kiosk` was a shallow clone, so it is keyed by its remote. It has a model's reading, a saved handoff and a queued session.
`notes` was no repository, so it is keyed by its path.
"""

import hashlib
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.conftest import ROOT, Repo
from tests.contract.stand_ins import STATEMENT

FIXTURE = ROOT / "tests" / "fixtures" / "format-1-projects"
READ, POINT, NOTES = "93056c6a3410", "289bcf1489f9", "0faf050c3d09"


def key_by_path(folder):
    return hashlib.sha256(f"project\0{folder}".encode()).hexdigest()[:12].encode()


@pytest.fixture
def machine(tmp_path):
    """The user's folders, with the fixture's files as that version would have written them here."""
    here = tmp_path.resolve() / "dev"

    def moved(content):
        content = content.replace(key_by_path("/home/dev/notes"), key_by_path(here / "notes"))
        return content.replace(b"/home/dev", bytes(here))

    shutil.copytree(FIXTURE, here)
    for path in here.rglob("*"):
        if path.is_file() and path.suffix != ".zip":
            path.write_bytes(moved(path.read_bytes()))
    with zipfile.ZipFile(FIXTURE / "export.zip") as old, zipfile.ZipFile(here / "export.zip", "w") as new:
        for name in old.namelist():
            new.writestr(name, moved(old.read(name)))
    origin = Repo(tmp_path / "origin")
    origin.write("README.md", "# Kiosk\n")
    origin.commit("Start")
    origin.commit("Go on")
    origin.git("clone", "-q", "--depth=1", origin.root.as_uri(), here / "kiosk")
    origin.git("-C", here / "kiosk", "remote", "set-url", "origin", "https://example.com/acme/kiosk")
    (here / "notes").mkdir()
    return here


@pytest.fixture
def copied(machine, home):
    shutil.copytree(machine / "store", home)
    home.chmod(0o700)  # git keeps no modes


@pytest.fixture(params=["copied", "imported"])
def store(request, cli, machine):
    if request.param == "copied":
        request.getfixturevalue("copied")
    else:
        assert cli("import", machine / "export.zip", "--json").json["sessions"]["added"] == 2


def test_a_project_keyed_by_its_remote_keeps_its_memory(store, cli, machine, monkeypatch):
    monkeypatch.chdir((machine / "kiosk").rename(machine / "another-clone"))
    brief = cli("boot").out
    assert STATEMENT in brief and "Receipts must fit on 58 mm paper" in brief and "March notes" not in brief
    assert cli("check", "Add Redis").status == 3
    assert cli("search", "price cache", "--kind", "decision", "--json").json["results"][0]["id"] == POINT


def test_a_project_keyed_by_its_path_keeps_its_memory(store, cli, machine, monkeypatch):
    monkeypatch.chdir(machine / "notes")
    brief = cli("boot").out
    assert "Name each note by its date" in brief and "File the March notes" in brief and STATEMENT not in brief
    assert NOTES in {result["session"] for result in cli("search", "meeting notes", "--json").json["results"]}


def test_an_offline_pass_keeps_the_models_reading(store, cli, machine):
    report = cli(machine / "transcripts" / "read.jsonl", "--no-index", "--json").json
    assert (report["session"]["id"], report["extractor"]) == (READ, "exchange")
    [item] = report["items"]
    assert (item["id"], item["statement"], item["trusted"]) == (POINT, STATEMENT, True)
    assert (item["tradeoff"], item["rejected"][0]["option"]) == ("one writer at a time", "Redis")


def test_boot_names_the_saved_handoff(copied, cli, machine, monkeypatch):
    monkeypatch.chdir(machine / "kiosk")
    [saved] = (machine / "store" / "handoffs").glob("*/*.md")
    assert Path(cli("boot", "--json").json["handoff_file"]).read_bytes() == saved.read_bytes()


def test_a_queued_session_is_stored(copied, cli, machine, monkeypatch):
    monkeypatch.chdir(machine / "kiosk")
    best = cli("search", "heater pad", "--json").json["results"][0]
    assert best["transcript"] == str(machine / "transcripts" / "queued.jsonl")


def test_forget_also_clears_the_old_caches_and_handoffs(copied, cli, home):
    def holding():
        return [path for path in home.rglob("*") if path.is_file() and STATEMENT.encode() in path.read_bytes()]

    assert {path.relative_to(home).parts[0] for path in holding()} == {"records", "cache", "handoffs"}
    assert cli("forget", READ).status == 0
    assert holding() == []


def test_a_reading_that_was_paid_for_is_not_asked_for_again(store, cli, machine):
    flags = ("--workspace", machine / "kiosk", "--model", f"exchange:{machine / 'answers'}", "--no-index", "--json")
    outcome = cli(FIXTURE / "transcripts" / "read.jsonl", *flags)
    assert outcome.status == 0 and outcome.json["items"][0]["id"] == POINT
