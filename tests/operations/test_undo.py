"""Undo gives back exactly what there was."""

import shutil

import pytest

import recovery
from recovery import logbook
from recovery.memory import database, write
from recovery.memory.standing import standing
from recovery.operations import linking, review
from recovery.operations.undo import undo
from recovery.store import log
from tests.builders import record, save
from tests.linking import AGAIN, NEW, OLD, OTHER, judged

CHANGES = {
    "confirm a point": lambda it: review.confirm(it[NEW]),
    "dismiss a point that replaces another": lambda it: review.dismiss(it[NEW]),
    "correct a point again": lambda it: review.correct(it[OTHER], "Receipts are emailed.", why="", kind="constraint"),
    "promote an excerpt": lambda it: review.confirm(it["excerpt"]),
    "ratify an entry": lambda it: review.confirm(it["entry"]),
    "correct an entry": lambda it: review.correct(it["entry"], "Logs are kept until 2026-05-01.", why="Audits."),
    "dismiss an entry": lambda it: review.dismiss(it["entry"]),
    "retire a rule": lambda it: review.confirm(it["dispute"]),
    "keep a rule": lambda it: review.dismiss(it["dispute"]),
    "overrule a model's link": lambda it: linking.link(it[NEW], "repeats", it[OLD]),
}


@pytest.fixture
def named(key, say):
    found = {OLD: say(1, OLD), AGAIN: say(2, AGAIN, by="user"), NEW: say(3, NEW), OTHER: say(4, OTHER)}
    judged(key, (NEW, "replaces", OLD), (NEW, "replaces", AGAIN))
    review.correct(found[OTHER], "Receipts are printed.", why="The law asks for it.")
    excerpt = save(record("offline", ["Let us poll the till."], {1: "Poll"}, project=key, trusted=False))
    found |= {"excerpt": excerpt.report.items[0].id, "dispute": standing(key).disputes()[0].id}
    return found | {"entry": logbook.add(key, "decision", "Logs are kept for a year.", by="agent").id}


def state(key):
    memory = standing(key)
    items = sorted((*memory.every_point(), *memory.every_excerpt()), key=lambda it: it["id"])
    links = memory.every_link(), memory.disputes(), memory.giving_way()
    return items, memory.every_entry(dismissed=True), links, memory.dismissed(), memory.sessions()


def made(change, *arguments):
    with write.collecting() as lines:
        change(*arguments)
    return [line.id for line in lines]


def test_each_change_is_undone_whole_and_stays_so_without_the_cache(key, named):
    before = state(key)
    for name, change in CHANGES.items():
        lines = made(change, named)
        assert state(key) != before, name
        undo(lines)
        assert state(key) == before, name
    database.path().unlink()
    assert state(key) == before


def test_changes_are_undone_one_by_one(key, named):
    steps = [
        (state(key), made(CHANGES[name], named)) for name in ("ratify an entry", "correct an entry", "dismiss an entry")
    ]
    for before, lines in reversed(steps):
        undo(lines)
        assert state(key) == before
    logged = list(log.entries())
    undo(steps[0][1])
    assert list(log.entries()) == logged


def test_an_undo_reaches_a_change_in_another_file(key, named):
    before, lines = state(key), made(review.dismiss, named[NEW])
    (today,) = log.files()
    *earlier, last = today.read_bytes().splitlines(keepends=True)
    today.write_bytes(b"".join(earlier))
    today.with_name("2026-01-01-elsewhere.jsonl").write_bytes(last)
    assert state(key) != before
    undo(lines)
    assert state(key) == before


def test_search_follows_an_undo(named):
    def found():
        return named[NEW] in [each.id for each in recovery.search("telemetry PostHog").results]

    lines = made(review.dismiss, named[NEW])
    assert not found()
    undo(lines)
    assert found()


def test_an_undo_travels_in_an_export(cli, key, named, home, tmp_path):
    undo(made(review.dismiss, named[NEW]) + made(review.confirm, named["excerpt"]))
    points = [each["id"] for each in standing(key).points()]
    assert cli("export", tmp_path / "points.zip", "--points-only").status == 0
    shutil.rmtree(home)
    assert cli("import", tmp_path / "points.zip").status == 0
    assert [each["id"] for each in standing(key).points()] == points
    assert not any(b"poll the till" in path.read_bytes() for path in home.rglob("*.jsonl"))


def test_what_was_undone_is_forgotten_with_its_session(cli, key, named, home):
    undo(made(review.correct, named["excerpt"], "The till is polled."))
    assert cli("forget", standing(key).every_excerpt()[0]["session"], "--yes").status == 0
    assert not any(b"till is polled" in path.read_bytes() for path in home.rglob("*") if path.is_file())
