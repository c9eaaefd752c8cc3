"""A store that version 0.1.0 wrote must open whole. If one of these fails, change the code and not the fixture."""

import shutil
from pathlib import Path

import pytest

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1"
HUNG, EARLY, FORGOTTEN_SESSION = "0d5c549a3de5", "e82aac6723c0", "0ca54e0e096e"
CORRECTED, DISMISSED, FORGOTTEN_ITEM = "0d100a9e1be2", "8eb942eec9a7", "1a6ef8b61522"
CORRECTION = "Keep auth state in RequestContext, outside the advisory"


@pytest.fixture(autouse=True)
def clone(repo, monkeypatch):
    """The project on another machine: only the root commit is the same."""
    repo.git("update-ref", "HEAD", repo.git("hash-object", "-t", "commit", "-w", FIXTURE / "root-commit.txt"))
    monkeypatch.chdir(repo.root)


@pytest.fixture
def copied(home):
    shutil.copytree(FIXTURE / "store", home)
    home.chmod(0o700)  # git keeps no modes


@pytest.fixture(params=["copied", "imported"])
def store(request, cli):
    if request.param == "copied":
        request.getfixturevalue("copied")
    else:
        assert cli("import", FIXTURE / "export.zip", "--json").json["sessions"]["added"] == 3


def test_every_line_of_the_log_is_read(copied, cli):
    [log] = (finding for finding in cli("doctor", "--json").json["findings"] if finding["topic"] == "Log")
    [file] = (FIXTURE / "store" / "log").iterdir()
    assert log["status"] == "ok" and log["facts"]["lines"] >= len(file.read_bytes().splitlines())


def test_show(store, cli):
    items = {item["id"]: item for item in cli("show", HUNG, "--json").json["items"]}
    assert items[CORRECTED]["statement"] == CORRECTION
    assert FORGOTTEN_ITEM not in items and DISMISSED not in items
    assert "Review signs the sha256" in cli("show", HUNG, "--handoff").out
    assert cli("show", EARLY, "--json").json["session"]["recoverability"] == "hung_before_reasoning"


def test_search(store, cli):
    def best(*words):
        return cli("search", *words, "--json").json["results"][0]

    assert best("where is auth state kept", "--kind", "decision")["statement"] == CORRECTION
    assert best("Redis")["why"] == "the scanner runs offline"
    assert best("CSV export")["session"] == EARLY
    assert best("severity enum", "--kind", "doc")["transcript"] == "/home/dev/advisory/docs/schema.md"


def test_boot(store, cli):
    brief = cli("boot").out
    for text in (CORRECTION, "Advisory ids must never be reused", "Pickling advisories", "prune the old scans"):
        assert text in brief


def test_tasks_and_entries(store, cli):
    tasks = {task["text"]: task["status"] for task in cli("task", "list", "--all", "--json").json["tasks"]}
    assert tasks["Ask compliance about the audit trail"] == "in_progress"
    entries = {entry["kind"]: entry for entry in cli("log", "--json").json["entries"]}
    assert len(entries) == 7
    assert entries["decision"]["review"] == "confirmed"
    assert entries["note"]["text"] == "The scanner image is rebuilt every Monday"  # logged under a former key


def test_tombstones_hold_when_the_transcripts_come_back(store, cli, samples):
    assert {stone["id"] for stone in cli("forget", "--list", "--json").json["forgotten"]} == {
        FORGOTTEN_SESSION,
        FORGOTTEN_ITEM,
    }
    assert cli(samples / "formats" / "pi.jsonl", "--no-index", "--json").json["forgotten"]
    again = cli(samples / "advisory" / "hung.jsonl", "--workspace", ".", "--no-index", "--json")
    assert CORRECTION in again.out and "air-gapped" not in again.out


def test_doctor(store, cli):
    outcome = cli("doctor", "--json")
    checks = {check["topic"]: check for check in outcome.json["findings"]}
    assert outcome.status == 0
    assert checks["Records"]["facts"]["readable"] == 3
    assert checks["Log"]["status"] == "ok"


def test_the_archive_holds_what_the_store_holds(copied, cli):
    imported = cli("import", FIXTURE / "export.zip", "--json").json
    for part in ("sessions", "entries"):
        assert imported[part]["unchanged"] == imported[part]["found"] > 0
