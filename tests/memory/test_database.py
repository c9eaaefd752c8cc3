import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from recovery.memory import corrections, database, links, logbook, scratch, sync, write
from recovery.memory.standing import standing
from recovery.store import log, records
from tests.builders import output_of, record, start_python


def made(name, statement, project="shop", day=4):
    session = record(name, [statement], {1: statement}, project=project)
    session.report.session.ended = f"2026-03-{day:02}T10:00:00Z"
    return session


def save(*about, **more):
    return write.save(made(*about, **more)).record


def statements(project="shop", fresh=True):
    return [item["statement"] for item in standing(project, fresh=fresh).points()]


def test_follows_saves_moves_and_removals(home):
    first = save("a", "Prices are integers")
    save("b", "Stock is counted nightly", day=5)
    assert statements() == ["Stock is counted nightly", "Prices are integers"]
    assert [(each["native_id"], each["at_risk"]) for each in standing("shop").sessions()] == [("b", 1), ("a", 1)]
    assert [each["native_id"] for each in standing("shop").sessions(limit=1)] == ["b"]

    save("b", "Stock is counted nightly", project="depot")
    assert (statements(), statements("depot")) == (["Prices are integers"], ["Stock is counted nightly"])

    (home / "records" / f"{first.id}.jsonl").unlink()
    assert statements() == []
    assert b"integers" not in database.path().read_bytes()


def test_corrections_are_applied():
    item = write.save(record("a", ["Cents."], {1: "Cents."}, project="shop", trusted=False)).record.report.items[0]
    assert statements() == []
    corrections.correct(item.id, "Prices are whole cents")
    assert statements() == ["Prices are whole cents"]
    corrections.dismiss(item.id)
    assert statements() == []


def test_only_records_that_changed_from_outside_are_read(monkeypatch):
    save("a", "Prices are integers")
    second = records.save(made("b", "Stock is counted nightly")).record
    log.append("note", "shop", {"text": "unrelated"})
    loaded, load = [], records.load
    monkeypatch.setattr(records, "load", lambda key: loaded.append(key) or load(key))
    assert len(statements()) == 2
    assert loaded == [second.id]


def test_a_batch_links_each_project_once(monkeypatch):
    linked, relink = [], links.relink
    monkeypatch.setattr(links, "relink", lambda rows, project: linked.append(project) or relink(rows, project))
    with write.batch():
        for day in range(1, 6):
            save(f"day{day}", "Prices are integers", day=day)
    assert linked == ["shop"]


def test_a_reader_in_a_hurry_says_when_it_is_behind(monkeypatch):
    save("a", "Prices are integers")
    records.save(made("b", "Stock is counted nightly", day=5))
    with database.writing():
        held_up = standing("shop", fresh=False)
        assert "recover index" in held_up.behind
        assert [point["statement"] for point in held_up.points()] == ["Prices are integers"]
    monkeypatch.setattr(sync, "HURRIED_SECONDS", 0)
    assert standing("shop", fresh=False).behind
    monkeypatch.setattr(sync, "HURRIED_SECONDS", 60)
    assert (standing("shop", fresh=False).behind, len(statements(fresh=False))) == ("", 2)


def of_another_version(path):
    with closing(sqlite3.connect(path)) as rows:
        rows.executescript("DROP TABLE links; CREATE TABLE later (a); PRAGMA user_version = 7;")


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: shutil.rmtree(path.parent),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"not a database" * 100),
        lambda path: path.write_bytes(path.read_bytes()[:10_000]),
        lambda path: path.write_bytes(path.read_bytes()[:8192].ljust(path.stat().st_size, b"\xff")),
        of_another_version,
    ],
)
def test_is_made_anew_when_lost_or_damaged(harm):
    save("a", "Prices are integers")
    logbook.add("shop", "note", "The till is old")
    harm(database.path())
    assert statements() == ["Prices are integers"]
    assert [entry.text for entry in standing("shop").entries()] == ["The till is old"]


def test_is_private_and_safe_to_sync():
    save("a", "Prices are integers")
    with database.reading() as rows:
        assert rows.execute("PRAGMA journal_mode").fetchone() == ("delete",)
    assert stat.S_IMODE(database.path().stat().st_mode) in (0o600, 0o666)  # Windows has only the latter


def test_a_damaged_record_is_left_out(home):
    save("a", "Prices are integers")
    (home / "records" / f"{save('b', 'Stock is counted nightly').id}.jsonl").write_bytes(b"{")
    assert statements() == ["Prices are integers"]


def test_a_note_expires_and_only_one_writer_is_first():
    assert [scratch.put("said", number, 60, replace=False) for number in (1, 2)] == [True, False]
    assert scratch.get("said") == 1
    scratch.put("said", 3, 0)
    assert scratch.get("said") is None


def test_reading_needs_only_the_standard_library(key, repo):
    save("a", "Prices in till.py are integers", project=key)
    code = f"""
import sys
from recovery.memory.standing import standing
from recovery.search.here import Here, touching
found = touching(standing({key!r}), Here(["till.py"]), bool, 3, loosely=False)
print(len(found), [name for name in ("pydantic", "dataclasses", "subprocess", "filelock") if name in sys.modules])
"""
    assert output_of(start_python(code)) == "1 []"
