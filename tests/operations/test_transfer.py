import json
import zipfile
from pathlib import Path

import pytest

import recovery
from recovery.store import log, records
from tests.builders import record, save

WORDS = "run offline for days"


@pytest.fixture
def move_to(tmp_path, monkeypatch):
    return lambda store: monkeypatch.setenv("RECOVER_HOME", str(tmp_path / store))


@pytest.fixture
def export(tmp_path):
    return lambda name, *project: recovery.export_archive(tmp_path / f"{name}.zip", *project).file


def outcomes(counts):
    assert counts.pop("found") == sum(counts.values())
    return {name: number for name, number in counts.items() if number}


def contents(folder):
    return {path: path.read_bytes() for name in ("records", "log") for path in (folder / name).glob("*")}


def test_a_round_trip_keeps_everything_and_a_second_changes_nothing(cli, stored, decision, move_to, tmp_path):
    cli("confirm", decision.id)
    assert "1 session and 1 log entry" in cli("export", tmp_path / "a.zip").out
    move_to("b")
    first = cli("import", tmp_path / "a.zip", "--json").json
    assert outcomes(first["sessions"]) == outcomes(first["entries"]) == {"added": 1}
    assert records.load(stored.id) == stored
    assert cli("show", decision.id, "--json").json["item"]["review"] == "confirmed"
    before = contents(tmp_path / "b")
    assert cli("import", tmp_path / "a.zip").out == "1 session: 1 unchanged\n1 log entry: 1 unchanged\n"
    assert contents(tmp_path / "b") == before


def test_a_record_only_gains_and_entries_replay_by_time(cli, export, move_to):
    save(record("grew", ["one", "two"]))
    save(record("short", ["one"]))
    save(record("read", ["one"], {1: "A model's"}, extractor="claude-cli"))
    log.append("note", "", {"text": "first"})
    archive = export("a")
    move_to("b")
    ours = [record("grew", ["one"]), record("short", ["one", "two"]), record("read", ["one", "two"], {1: "Offline"})]
    ids = [save(each).id for each in ours]
    log.append("note", "", {"text": "second"})
    assert outcomes(cli("import", archive, "--json").json["sessions"]) == {"updated": 2, "unchanged": 1}
    assert [len(records.load(key).turns) for key in ids] == [2, 2, 2]
    assert [item.statement for item in records.load(ids[2]).report.items] == ["A model's"]
    assert [entry.fields["text"] for entry in log.entries()] == ["first", "second"]
    assert outcomes(cli("import", archive, "--json").json["sessions"]) == {"unchanged": 3}


@pytest.mark.parametrize("whole", [True, False])
def test_tombstones_hold_both_ways(cli, stored, decision, export, move_to, holding, whole):
    clean = export("clean")
    cli("correct", decision.id, "Keep prices on the zebra terminals")
    before = export("before")
    move_to("b")
    cli("import", clean)
    cli("forget", stored.id if whole else decision.id)
    assert outcomes(cli("import", before, "--json").json["entries"]) == {"forgotten": 1}
    assert not holding(WORDS, "b") + holding("zebra", "b")
    after = export("after")
    move_to("store")
    result = cli("import", before, after, "--json").json
    assert (result["tombstones"], result["removed"]) == (1, [stored.id] if whole else [])
    assert not holding(WORDS) + holding("zebra")


def test_one_project_is_exported_alone(stored, repo, export, move_to):
    save(record("other", ["private"], project="p"))
    log.append("note", "p", {"text": "private"})
    note = log.append("note", stored.report.project.key, {"text": "shared"})
    archive = export("a", repo.root)
    move_to("b")
    recovery.import_archives([archive])
    assert (records.session_ids(), [entry.id for entry in log.entries("note")]) == ([stored.id], [note.id])


def test_an_import_is_redacted_by_the_rules_here(export, move_to, holding, tmp_path):
    token = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    save(record("a", [f"Use {token} for ACME-1234."], {1: "ACME-1234"}))
    log.append("note", "", {"text": "ACME-1234"})
    archive = export("a")
    move_to("b")
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "config.toml").write_text("redact_patterns = ['ACME-[0-9]+']", encoding="utf-8")
    recovery.import_archives([archive])
    assert not holding(token, "b") + holding("ACME-1234", "b")
    assert {path.parent.name for path in holding("[REDACTED:custom]", "b")} == {"records", "log", "cache"}


def _manifest(files, **changes):
    files["recover-archive.json"] = json.dumps(json.loads(files["recover-archive.json"]) | changes).encode()


def _renamed(files, key):
    files["records/../../x.jsonl"] = files.pop(f"records/{key}.jsonl").replace(key.encode(), b"../../x")
    _manifest(files, sessions=["../../x"])


DAMAGE = {
    "newer": lambda files, _: _manifest(files, format_version=2),
    "newer records": lambda files, _: _manifest(files, record_version=99),
    "stray name": lambda files, _: files.update({"../x.jsonl": b"x"}),
    "path as id": _renamed,
    "missing": lambda files, key: files.pop(f"records/{key}.jsonl"),
    "cut": lambda files, key: files.update({f"records/{key}.jsonl": files[f"records/{key}.jsonl"][:-9]}),
    "log": lambda files, _: files.update({"log.jsonl": b"{\n"}),
}


@pytest.mark.parametrize("damage", [*DAMAGE, "truncated"])
def test_one_bad_archive_changes_nothing(cli, export, move_to, tmp_path, damage):
    key = save(record("a", ["one"])).id
    good, bad = export("a"), tmp_path / "bad.zip"
    with zipfile.ZipFile(good) as zipped:
        files = {name: zipped.read(name) for name in zipped.namelist()}
    DAMAGE.get(damage, lambda *_: None)(files, key)
    with zipfile.ZipFile(bad, "w") as zipped:
        for name, content in files.items():
            zipped.writestr(name, content)
    if damage == "truncated":
        bad.write_bytes(bad.read_bytes()[:-30])
    move_to("b")
    result = cli("import", good, bad)
    assert result.status == 1
    assert ("newer version" if "newer" in damage else "is damaged") in result.err
    assert not (tmp_path / "b").exists()
    assert not (tmp_path / "x.jsonl").exists()


def test_an_archive_that_overstates_a_size_is_damaged(cli, export):
    archive = export("a")
    content = bytearray(Path(archive).read_bytes())
    content[content.rindex(b"PK\1\2") + 23] = 0x8F  # the top byte of the last file's compressed size
    Path(archive).write_bytes(content)
    assert "is damaged" in cli("import", archive).err


def test_export_spares_other_files_and_names_a_damaged_record(cli, stored, chat, home, tmp_path):
    before = chat.path.read_bytes()
    assert cli("export", chat.path).status == 1
    assert chat.path.read_bytes() == before
    (home / "records" / f"{stored.id}.jsonl").write_bytes(b"{")
    result = cli("export", tmp_path / "a.zip")
    assert (result.status, stored.id in result.err) == (1, True)


def test_a_teammates_forgotten_project_takes_nothing_without_consent(cli, stored, repo, export, move_to):
    shared = export("shared")
    move_to("b")
    cli("import", shared)
    cli("forget", "--project", repo.root, "--yes")
    theirs = export("theirs")
    move_to("store")
    refused = cli("import", theirs)
    assert (refused.status, "--forget-projects" in refused.err) == (1, True)
    assert cli("show", stored.id).status == 0
    assert cli("import", theirs, "--forget-projects", "--json").json["removed"] == [stored.id]
