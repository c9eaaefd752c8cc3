"""What the store holds, seen without letting a search repair it."""

from recovery.core.home import cache_folder
from recovery.search.index.location import INDEX_NAME
from recovery.search.index.rows import rows_of
from recovery.search.index.table import Table
from recovery.store import records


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
