"""What the store holds, seen without letting a search repair it."""

from recovery.store import records
from recovery.store.home import cache_folder
from recovery.store.index_files import INDEX_NAME
from recovery.store.rows import rows_of
from recovery.store.table import Table


def stored():
    return sorted(map(records.load, records.session_ids()), key=lambda record: record.report.session.native_id)


def table():
    return Table(cache_folder(INDEX_NAME))


def hits(word):
    return [row for row, _ in table().matching(word, {}, 100) if word in row.text]


def assert_whole(count):
    """So many records, and in the index each of their rows, once."""
    assert len(stored()) == count
    assert table().read_through() == {record.id: len(rows_of(record)) for record in stored()}


def counts(outcome):
    result = outcome.json
    four = tuple(result[name] for name in ("indexed", "unchanged", "skipped", "failed"))
    assert sum(four) == result["found"]
    return four
