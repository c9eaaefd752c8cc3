import shutil

import pytest

import recovery
from recovery.search import embedding
from recovery.search.index.lance_import import import_lancedb
from recovery.search.index.location import INDEX_NAME
from recovery.search.index.table import Table
from recovery.search.index.updating import Index, current_index
from recovery.store.passages import passages
from tests.builders import output_of, record, save, start_python
from tests.search.test_table import rows

TOKEN = "zqxjkvwpt"
SECRET = f"The vault is called {TOKEN} because nobody must guess it."
KEPT = "Retries are off because they double charges."


def traces(home):
    """Where the token is: in a file's bytes, or in a version of a table, its deleted rows or its full-text index."""
    found = {"bytes" for path in home.glob("cache/**/*") if path.is_file() and TOKEN.encode() in path.read_bytes()}
    for folder in home.glob("cache/*/rows.lance"):
        table = import_lancedb().connect(folder.parent).open_table("rows")
        for version in table.list_versions():
            table.checkout(version["version"])
            if TOKEN in str(table.search().select(["text", "entry", "files"]).limit(None).to_list()):
                found.add("rows")
            if list(table.list_indices()) and table.search(TOKEN, query_type="fts").to_list():
                found.add("words")
    return found


def files_of(home):
    return {path.name for path in home.glob("cache/**/rows.lance/*/**/*") if path.parent.name in ("data", "_indices")}


@pytest.fixture
def indexed(home):
    """A session with the token, and one without, both indexed."""
    both = save(record("a", [KEPT, SECRET])), save(record("b", ["Invoices must never be renumbered."]))
    current_index()
    assert traces(home) == {"bytes", "rows", "words"}
    return both


@pytest.fixture
def embedded(indexed, monkeypatch):
    """The texts that are embedded from now on."""
    texts, embed = [], embedding.Embedder.embed
    monkeypatch.setattr(embedding.Embedder, "embed", lambda self, text: texts.append(text) or embed(self, text))
    return texts


@pytest.mark.parametrize("whole", [True, False])
def test_forgetting_leaves_no_trace_and_keeps_the_other_rows(home, indexed, embedded, whole):
    secret, other = indexed
    before, old_files = current_index()[0].rows(other.id), files_of(home)
    recovery.forget(secret.id if whole else passages(secret.id, secret.turns)[1].id)
    assert not traces(home)
    assert old_files
    assert not old_files & files_of(home)
    table = Table(home / "cache" / INDEX_NAME)
    assert str(table.rows(other.id)) == str(before)
    assert [row.text for row, _ in table.matching("retries", {}, 5)] == ([] if whole else [KEPT])
    Index().verify()
    current_index()
    assert not {KEPT, before[0].text} & set(embedded)


@pytest.mark.parametrize("project", [True, False])
def test_a_forgotten_log_entry_leaves_the_index(cli, home, repo, key, project):
    other = save(record("b", [KEPT]))
    entry = recovery.logbook.add(key, "decision", SECRET)
    recovery.logbook.add(key, "decision", "Invoices are numbered by region.")
    current_index()
    assert traces(home) == {"bytes", "rows", "words"}
    recovery.forget_project(repo.root) if project else recovery.forget(entry.id)
    assert not traces(home)
    table = Table(home / "cache" / INDEX_NAME)
    assert (len(table.matching("invoices", {}, 5)), len(table.rows(other.id))) == (0 if project else 1, 1)


def test_old_versions_and_sessions_that_are_gone_go_unnamed(home, indexed):
    (home / "records" / f"{indexed[0].id}.jsonl").unlink()
    current_index()
    assert traces(home)
    Index().scrub([])
    assert not traces(home)


def test_a_large_table_is_copied_with_its_vectors(tmp_path):
    old, fresh, kept = Table(tmp_path / "old"), Table(tmp_path / "fresh"), rows(1, 3100)
    kept[0].vector = None
    old.replace(["1", "2"], kept + rows(2, 10))
    old.tidy()
    assert fresh.copy_from(old, ["1"]) == {"1": 3100}
    fresh.tidy()
    assert [row.id for row in fresh.rows("1") if row.vector is None] == ["0"]
    assert fresh.nearest(kept[7].vector, {}, 1)[0].id == "7"
    assert not [path for path in (tmp_path / "fresh").rglob("*") if path.is_file() and b"night2" in path.read_bytes()]


def test_a_damaged_table_is_deleted(home, indexed):
    for path in home.glob("cache/index-*/rows.lance/data/*"):
        path.write_bytes(path.read_bytes()[:-50])
    recovery.forget(indexed[0].id)
    assert not list(home.glob("cache/index-*/*"))
    assert len(current_index()[0].rows(indexed[1].id)) == 1


@pytest.mark.parametrize("state", ["absent", "no manifest", "another version"])
def test_an_index_that_cannot_be_kept_is_deleted_without_lancedb(home, indexed, state):
    folder = home / "cache" / INDEX_NAME
    if state == "absent":
        shutil.rmtree(folder)
    elif state == "no manifest":
        (folder / "manifest.json").write_bytes(b"{")
    else:
        folder.rename(folder.with_name("index-1.1"))
    code = f"import sys, recovery; recovery.forget({indexed[0].id!r}); print('lancedb' in sys.modules)"
    assert output_of(start_python(code)).strip() == "False"
    assert not list(home.glob("cache/*index-*/*"))


@pytest.mark.parametrize("step", ["Table.tidy", "Index._swap_in", "shutil.rmtree"])
def test_the_next_run_finishes_an_interrupted_scrub(cli, home, indexed, step):
    process = start_python(
        "import os, shutil, recovery; from recovery.search.index.updating import Index, Table\n"
        "from recovery.operations.forget import purge; purge._drop_caches = lambda: None\n"
        f"{step} = lambda it, *_, **more: None if isinstance(it, os.PathLike) and not it.exists() else os._exit(9)\n"
        f"recovery.forget({indexed[0].id!r})"
    )
    process.communicate()
    assert (process.returncode, bool(traces(home))) == (9, True)
    cli("show", indexed[1].id)
    assert not traces(home)
    assert len(Table(home / "cache" / INDEX_NAME).rows(indexed[1].id)) == 1
