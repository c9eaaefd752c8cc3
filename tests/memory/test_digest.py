import shutil

import pytest

from recovery.memory import corrections, digest, digest_file
from recovery.memory.projects.identity import project_key
from recovery.store import log, records
from recovery.workspace.project import identify
from tests.builders import output_of, record, start_python


def save(name, statement, project="shop", day=4):
    made = record(name, [statement], {1: statement}, project=project)
    made.report.session.ended = f"2026-03-{day:02}T10:00:00Z"
    return records.save(made)


def statements(project="shop", **options):
    return [item["statement"] for item in digest.items(project, **options)]


def test_follows_saves_moves_and_removals(home):
    first = save("a", "Prices are integers")
    save("b", "Stock is counted nightly", day=5)
    assert statements() == ["Stock is counted nightly", "Prices are integers"]
    assert [(each["native_id"], each["at_risk"]) for each in digest.sessions("shop")] == [("b", 1), ("a", 1)]

    save("b", "Stock is counted nightly", project="depot")
    assert (statements(), statements("depot")) == (["Prices are integers"], ["Stock is counted nightly"])

    (home / "records" / f"{first.id}.jsonl").unlink()
    assert statements() == []
    assert not any(b"integers" in path.read_bytes() for path in digest.folder().iterdir())


def test_corrections_are_applied():
    item = save("a", "Prices are integers").report.items[0]
    assert digest.hot("shop")["items"] == []
    corrections.correct(item.id, "Prices are whole cents")
    assert [each["statement"] for each in digest.hot("shop")["items"]] == ["Prices are whole cents"]
    assert statements(trusted_only=True) == ["Prices are whole cents"]
    corrections.dismiss(item.id)
    assert statements() == []


def test_only_changed_records_are_read(monkeypatch):
    save("a", "Prices are integers")
    digest.refresh()
    second = save("b", "Stock is counted nightly")
    log.append("note", "shop", {"text": "unrelated"})
    loaded, load = [], records.load
    monkeypatch.setattr(records, "load", lambda key: loaded.append(key) or load(key))
    assert len(statements()) == 2
    assert loaded == [second.id]


def test_a_reader_that_must_not_wait_takes_what_is_there():
    save("a", "Prices are integers")
    assert statements(fresh=False) == []
    digest.refresh()
    save("b", "Stock is counted nightly")
    assert statements(fresh=False) == ["Prices are integers"]


@pytest.mark.parametrize("content", [None, b"", b"[1]", b'{"all": 3}\n\xff'])
@pytest.mark.parametrize("name", ["state.json", "known.json", "project"])
def test_heals(name, content):
    save("a", "Prices are integers")
    digest.refresh()
    path = digest.path_of("shop") if name == "project" else digest.folder() / name
    path.unlink() if content is None else path.write_bytes(content)
    assert statements() == ["Prices are integers"]
    save("b", "Stock is counted nightly", day=5)
    assert statements() == ["Stock is counted nightly", "Prices are integers"]


def test_a_damaged_record_is_left_out(home):
    save("a", "Prices are integers")
    (home / "records" / f"{save('b', 'Stock is counted nightly').id}.jsonl").write_bytes(b"{")
    assert statements() == ["Prices are integers"]


def test_the_hot_part_keeps_the_latest(monkeypatch):
    monkeypatch.setattr(digest_file, "HOT_SESSIONS", 2)
    for day in (3, 1, 2):
        save(f"day{day}", "Prices are integers", day=day)
    hot = digest.hot("shop")
    assert (hot["session_count"], [each["native_id"] for each in hot["sessions"]]) == (3, ["day3", "day2"])


def test_reading_needs_only_the_standard_library(repo):
    repo.commit("Start")
    save("a", "Prices in till.py are integers", project=project_key(repo.root))
    digest.refresh()
    code = f"""
import pathlib, sys
from recovery.search.here import Here, touching
from recovery.memory.projects.identity import project_key
found = touching(project_key(pathlib.Path({str(repo.root)!r})), Here(["till.py"]), bool, 3, loosely=False)
print(len(found), [name for name in ("pydantic", "dataclasses", "subprocess", "filelock") if name in sys.modules])
"""
    assert output_of(start_python(code)) == "1 []"


def test_the_project_key_follows_the_repository(repo):
    inner = repo.write("src/a.py", "").parent
    before = project_key(inner)
    repo.commit("Start")
    assert before != project_key(inner) == project_key(repo.root) == identify(repo.root).key
    first = project_key(inner)
    shutil.move(repo.root / ".git", repo.root.parent / "old")
    repo.git("init", "-q")
    repo.commit("Start again")
    assert first != project_key(inner) == identify(repo.root).key
