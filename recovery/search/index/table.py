"""The LanceDB table. Nothing else talks to LanceDB."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from datetime import timedelta
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from recovery.core.errors import StoreError
from recovery.core.files import stamp
from recovery.core.sandbox import require_local_sockets
from recovery.search.embedding import DIMENSIONS, Vector
from recovery.search.index.lance_import import import_lancedb
from recovery.search.index.rows import Row
from recovery.search.wording import path_key

_NAME = "rows"
_COLUMNS = [field.name for field in fields(Row)]
# A search reads none of the columns that only filter.
_SEARCHED = [name for name in _COLUMNS if name not in ("agent", "branch", "files", "tags")]
# Rows outside the full-text index are scanned, and each write leaves a fragment: both slow a search.
_MAX_UNINDEXED_ROWS = 1000
_MAX_FRAGMENTS = 16
# Joining the vector index's parts rewrites the table, so a search puts up with more of them than the nightly run.
_MAX_PARTS, _MAX_PARTS_COMPACTED = 10, 2
_MAX_SCANNED_ROWS = 3000
_MIN_INDEXED_VECTORS = 256  # fewer are too few to train on
_ROWS_A_COPY = 20_000
# A search in another process may still be reading an old version.
_KEEP_VERSIONS = timedelta(minutes=5)


class Table:
    def __init__(self, folder: Path) -> None:
        require_local_sockets()
        lancedb = import_lancedb()

        self._folder = folder
        self._opened = self._stamp()
        with self._explained():
            database = lancedb.connect(folder)
            self.is_new = not (folder / f"{_NAME}.lance").exists()
            self._table: Any = (
                database.create_table(_NAME, schema=_schema()) if self.is_new else database.open_table(_NAME)
            )

    def replace(self, sessions: Sequence[str], rows: Sequence[Row]) -> None:
        """Make these the sessions' only rows. The caller holds the index lock."""
        import pyarrow as pa
        from lancedb.expr import col

        theirs = col("session").isin(list(sessions))
        with self._explained():
            # Not a merge, which reads the whole table. Nobody opens it between the two, and a crash only repeats them.
            if self._table.count_rows(theirs.to_sql()):
                self._table.delete(theirs)
            if rows:
                columns = {name: [getattr(row, name) for row in rows] for name in _COLUMNS}
                data = pa.table(columns | {"vector": _vectors(rows)}, schema=_schema())
                self._table.add(data, on_bad_vectors="null")

    def copy_from(self, other: "Table", sessions: Iterable[str]) -> Counter[str]:
        """Add these sessions' rows of another table, with their vectors. Returns the number of rows of each."""
        import pyarrow as pa
        import pyarrow.compute as pc

        wanted = pa.array(list(sessions), pa.string())
        counted: Counter[str] = Counter()
        with self._explained():
            for batch in other._table.search().limit(None).to_batches(_ROWS_A_COPY):
                if (theirs := batch.filter(pc.is_in(batch["session"], wanted))).num_rows:
                    self._table.add(theirs, on_bad_vectors="null")
                    counted.update(theirs["session"].to_pylist())
        return counted

    def index_text(self) -> None:
        """Make sure that there is a full-text index. The caller holds the index lock."""
        from lancedb.index import FTS

        with self._explained():
            if not list(self._table.list_indices()):
                # icu/split cuts Chinese and Japanese into words, and foo_bar.py into three. 65 admits a SHA-256.
                words = FTS(base_tokenizer="icu/split", max_token_length=65, stem=True, remove_stop_words=True)
                self._table.create_index("text", config=words)

    def tidy(self) -> None:
        """Build the full-text index, and compact, when it pays. The caller holds the index lock."""
        self.index_text()
        with self._explained():
            if (
                self._table.index_stats("text_idx").num_unindexed_rows > _MAX_UNINDEXED_ROWS
                or self._table.stats()["fragment_stats"]["num_fragments"] > _MAX_FRAGMENTS
            ):
                self._drop_split_vector_index(_MAX_PARTS)
                self._table.optimize(cleanup_older_than=_KEEP_VERSIONS)
        self._index_for_speed()

    def compact(self) -> None:
        """Drop old versions, and what killed writers left. The caller holds the index lock, and nobody reads."""
        self.index_text()
        with self._explained():
            self._drop_split_vector_index(_MAX_PARTS_COMPACTED)
            self._table.optimize(cleanup_older_than=_KEEP_VERSIONS)
        self._index_for_speed()
        with self._explained(), warnings.catch_warnings(action="ignore"):  # LanceDB warns of readers
            self._table.optimize(cleanup_older_than=timedelta(0), delete_unverified=True)

    def read_through(self) -> Counter[str]:
        """Read every column, and try each index. Returns the number of rows of each session."""
        counted: Counter[str] = Counter()
        with self._explained():
            for batch in self._table.search().limit(None).to_batches(1000):
                counted.update(batch["session"].to_pylist())
                if batch.num_rows and counted.total() == batch.num_rows:
                    among = {name: [batch[name][0].as_py()] for name in ("project", "kind")}
                    self.matching(batch["text"][0].as_py(), among, 1)
                    self.nearest(np.ones(DIMENSIONS, dtype=np.float32), {}, 1)
            for index in self._table.list_indices():
                self._table.index_stats(index.name)
        return counted

    def sessions(self) -> set[str]:
        with self._explained():
            return set(self._table.search().select(["session"]).limit(None).to_arrow()["session"].to_pylist())

    def rows(self, session: str) -> list[Row]:
        return self.rows_among({"session": [session]})

    def rows_among(self, among: Mapping[str, Sequence[str]]) -> list[Row]:
        with self._explained():
            return _rows(_filtered(self._table.search(), among).limit(None).to_arrow())

    def count(self, among: Mapping[str, Sequence[str]], most: int) -> int:
        with self._explained():
            return len(_filtered(self._table.search(), among).select(["kind"]).limit(most).to_arrow())

    def is_latest(self) -> bool:
        """Whether nobody has written to the table, or deleted it, since it was opened."""
        return self._opened == self._stamp()

    def matching(
        self, words: str, among: Mapping[str, Sequence[str]], limit: int, slips: int = 0
    ) -> list[tuple[Row, float]]:
        """The best rows by BM25, with their scores. `among` gives the values allowed in each column.

        A word matches any that is within `slips` edits of it.
        """
        from lancedb.query import MatchQuery

        with self._explained():
            # A MatchQuery has no syntax: quotes and operators are text.
            query = MatchQuery(words, "text", fuzziness=slips, prefix_length=slips)  # type: ignore[call-arg]
            search = _filtered(self._table.search(query, query_type="fts"), among)
            hits = search.select([*_SEARCHED, "_score"]).limit(limit).to_arrow()
            return list(zip(_rows(hits), hits["_score"].to_pylist(), strict=True))

    def nearest(self, vector: Vector, among: Mapping[str, Sequence[str]], limit: int) -> list[Row]:
        with self._explained():
            search = self._table.search(vector, vector_column_name="vector").distance_type("cosine")
            return _rows(_filtered(search, among).select([*_SEARCHED, "_distance"]).limit(limit).to_arrow())

    def _index_for_speed(self) -> None:
        """Index the vectors and the usual filters, once the table is too large to scan. Compaction extends them."""
        from lancedb.index import Bitmap, IvfSq

        with self._explained():
            if self._table.count_rows() < _MAX_SCANNED_ROWS:
                return
            indexed = {column for index in self._table.list_indices() for column in index.columns}
            for column in {"project", "kind", "space"} - indexed:
                self._table.create_index(column, config=Bitmap())
            if "vector" not in indexed and self._table.count_rows("vector IS NOT NULL") >= _MIN_INDEXED_VECTORS:
                self._table.create_index("vector", config=IvfSq(distance_type="cosine"))

    def _drop_split_vector_index(self, most_parts: int) -> None:
        """Each compaction adds a part to the vector index, and rows of different parts are never merged."""
        stats = self._table.index_stats("vector_idx")
        if stats and stats.num_indices + bool(stats.num_unindexed_rows) > most_parts:
            self._table.drop_index("vector_idx")

    def _stamp(self) -> str:
        return stamp(self._folder / f"{_NAME}.lance" / "_versions")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError, ValueError) as error:
            cause = " ".join(str(error).split())[:120]
            raise StoreError(f"The search index failed ({cause}). Run `recover index --rebuild`.") from error


def _schema() -> Any:
    import pyarrow as pa

    types = {"is_point": pa.bool_(), "vector": pa.list_(pa.float16(), DIMENSIONS), "tags": pa.list_(pa.string())}
    return pa.schema([(name, types.get(name, pa.string())) for name in _COLUMNS])


def _vectors(rows: Sequence[Row]) -> Any:
    import pyarrow as pa

    numbers = np.array([np.zeros(DIMENSIONS) if row.vector is None else row.vector for row in rows], np.float16)
    absent = pa.array([row.vector is None for row in rows])
    return pa.FixedSizeListArray.from_arrays(pa.array(numbers.ravel()), DIMENSIONS, mask=absent)


def _filtered(search: Any, among: Mapping[str, Sequence[str]]) -> Any:
    from lancedb.expr import lit

    tests = [_test(name, values).to_sql() for name, values in among.items() if name != "tags"]
    # Only SQL can look inside a list. LanceDB quotes the value.
    tests += [f"array_has(tags, {lit(tag).to_sql()})" for tag in among.get("tags", ())]
    return search.where(" AND ".join(f"({test})" for test in tests), prefilter=True) if tests else search


def _test(name: str, values: Sequence[str]) -> Any:
    from lancedb.expr import Expr, col

    match name:
        case "since":
            return col("date") >= min(values)
        case "until":
            return (col("date") <= max(values)) & (col("date") != "")
        case "files":
            # A row may name a file by more of its path than the filter does, or by less.
            keys = [path_key(path) for path in values]
            tails = [f"\n{key[at:]}\n" for key in keys for at in range(1, len(key) - 1) if key[at] == "/"]
            return reduce(Expr.or_, [col("files").contains(part) for part in keys + tails])
        case _:
            return col(name).isin(list(values))


def _rows(hits: Any) -> list[Row]:
    columns = {name: hits[name].to_pylist() for name in _COLUMNS if name in hits.column_names and name != "vector"}
    # The log is kept in parts, and ranked as one.
    columns["session"] = [name.partition("/")[0] for name in columns["session"]]
    # Straight from Arrow's buffer: as Python floats, the vectors would take longer than the search.
    vectors = hits["vector"].combine_chunks()
    present = iter(np.asarray(vectors.flatten(), dtype=np.float32).reshape(-1, DIMENSIONS))
    columns["vector"] = [next(present) if valid else None for valid in vectors.is_valid().to_pylist()]
    return [Row(**dict(zip(columns, values, strict=True))) for values in zip(*columns.values(), strict=True)]
