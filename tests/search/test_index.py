import shutil

import pytest

from recovery.core.errors import StoreError
from recovery.search.index.updating import Index, current_index
from tests.builders import output_of, record, save, start_python

TEXTS = ["Retries are off because they double charges.", "The build takes four minutes."]


def index_records(saved):
    return Index().update({each.id for each in saved})[1]


def indexed(stored):
    return sorted((row.kind, row.text.split("\n")[0]) for row in current_index()[0].rows(stored.id))


def test_indexing_again_replaces_only_that_sessions_rows():
    other = save(record("b", TEXTS))
    index_records([other, save(record("a", TEXTS, {1: "old", 2: "dropped"}))])
    stored = save(record("a", TEXTS, {1: "No retry"}))
    index_records([stored, stored])
    prose = [("passage", text) for text in TEXTS]
    assert (indexed(stored), indexed(other)) == ([("decision", "No retry"), *prose], prose)


@pytest.mark.parametrize("lost", ["cache", "cache/index-*/manifest.json", "cache/index-*/rows.lance"])
def test_the_index_follows_the_records_whatever_cache_is_lost(home, lost):
    kept, removed = save(record("a", TEXTS)), save(record("b", TEXTS))
    index_records([kept, removed])
    (home / "records" / f"{removed.id}.jsonl").unlink()
    (path,) = home.glob(lost)
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert (len(indexed(kept)), indexed(removed)) == (2, [])


def test_a_damaged_record_is_noted_and_the_rest_are_indexed(home):
    broken, sound = save(record("a", TEXTS)), save(record("b", TEXTS))
    (home / "records" / f"{broken.id}.jsonl").write_bytes(b"{")
    assert any(broken.id in note for note in current_index()[1])
    assert len(indexed(sound)) == 2


def test_a_damaged_index_says_how_to_repair_it(home):
    index_records([save(record("a", TEXTS))])
    for path in home.glob("cache/index-*/rows.lance/_versions/*.manifest"):
        path.write_bytes(b"not a manifest of any version")
    with pytest.raises(StoreError, match="recover index --rebuild"):
        current_index()


def test_two_indexers_at_once_double_nothing():
    stored = [save(record(f"s{n}", TEXTS)) for n in range(45)]
    code = "from recovery.search.index.updating import current_index; current_index()"
    for process in [start_python(code), start_python(code)]:
        output_of(process)
    table, _ = current_index()
    assert [len(table.rows(each.id)) for each in stored] == [2] * 45


def test_rows_stay_searchable_through_compaction():
    for n in range(20):
        index_records([save(record(f"s{n}", [f"Marker{n} belongs to one session.", *TEXTS]))])
    found = current_index()[0].matching("belongs", {"kind": ["passage"]}, 100)
    assert sorted(row.text.split()[0] for row, _ in found) == sorted(f"Marker{n}" for n in range(20))
