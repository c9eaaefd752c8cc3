"""The LanceDB table. Nothing else talks to LanceDB."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from datetime import timedelta
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from recovery.errors import StoreError
from recovery.store.embedding import DIMENSIONS, Vector
from recovery.store.rows import Row

_NAME = "rows"
_COLUMNS = [field.name for field in fields(Row)]
# Rows outside the full-text index are scanned, and each write leaves a fragment: both slow a search.
_MAX_UNINDEXED_ROWS = 1000
_MAX_FRAGMENTS = 16
# A search in another process may still be reading an old version.
_KEEP_VERSIONS = timedelta(minutes=5)


class Table:
    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("LANCEDB_LOG", "error")
        import lancedb

        self._folder = folder
        with self._explained():
            database = lancedb.connect(folder)
            self.is_new = not (folder / f"{_NAME}.lance").exists()
            self._table: Any = (
                database.create_table(_NAME, schema=_schema()) if self.is_new else database.open_table(_NAME)
            )

    def replace(self, sessions: Sequence[str], rows: Sequence[Row]) -> None:
        """Make these the sessions' only rows, in one commit. The caller holds the index lock."""
        import pyarrow as pa
        from lancedb.expr import col

        theirs = col("session").isin(list(sessions))
        with self._explained():
            if not rows:
                self._table.delete(theirs)
                return
            data = pa.table({name: [getattr(row, name) for row in rows] for name in _COLUMNS}, schema=_schema())
            merge = self._table.merge_insert(["session", "id"]).when_matched_update_all().when_not_matched_insert_all()
            merge.when_not_matched_by_source_delete(theirs.to_sql()).execute(data, on_bad_vectors="null")

    def tidy(self) -> None:
        """Build the full-text index, and compact, when it pays. The caller holds the index lock."""
        from lancedb.index import FTS

        with self._explained():
            indexes = list(self._table.list_indices())
            if not indexes:
                # icu/split cuts Chinese and Japanese into words, and foo_bar.py into three. 65 admits a SHA-256.
                words = FTS(base_tokenizer="icu/split", max_token_length=65, stem=True, remove_stop_words=True)
                self._table.create_index("text", config=words)
            elif (
                self._table.index_stats(indexes[0].name).num_unindexed_rows > _MAX_UNINDEXED_ROWS
                or self._table.stats()["fragment_stats"]["num_fragments"] > _MAX_FRAGMENTS
            ):
                self._table.optimize(cleanup_older_than=_KEEP_VERSIONS)

    def sessions(self) -> set[str]:
        with self._explained():
            return set(self._table.search().select(["session"]).limit(None).to_arrow()["session"].to_pylist())

    def rows(self, session: str) -> list[Row]:
        with self._explained():
            return [_row(hit) for hit in _filtered(self._table.search(), {"session": [session]}).limit(None).to_list()]

    def matching(self, words: str, among: Mapping[str, Sequence[str]], limit: int) -> list[tuple[Row, float]]:
        """The best rows by BM25, with their scores. `among` gives the values allowed in each column."""
        from lancedb.query import MatchQuery

        with self._explained():
            # A MatchQuery has no syntax: quotes and operators are text.
            search = self._table.search(MatchQuery(words, "text"), query_type="fts")  # type: ignore[call-arg]
            return [(_row(hit), hit["_score"]) for hit in _filtered(search, among).limit(limit).to_list()]

    def nearest(self, vector: Vector, among: Mapping[str, Sequence[str]], limit: int) -> list[Row]:
        with self._explained():
            search = self._table.search(vector, vector_column_name="vector").distance_type("cosine")
            return [_row(hit) for hit in _filtered(search, among).limit(limit).to_list()]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError, ValueError) as error:
            cause = " ".join(str(error).split())[:120]
            raise StoreError(
                f"The search index failed ({cause}). Delete {self._folder}; the next search rebuilds it."
            ) from error


def _schema() -> Any:
    import pyarrow as pa

    types = {"wants_vector": pa.bool_(), "vector": pa.list_(pa.float32(), DIMENSIONS), "tags": pa.list_(pa.string())}
    return pa.schema([(name, types.get(name, pa.string())) for name in _COLUMNS])


def _filtered(search: Any, among: Mapping[str, Sequence[str]]) -> Any:
    from lancedb.expr import Expr, col

    tests = [col(column).isin(list(values)) for column, values in among.items()]
    return search.where(reduce(Expr.and_, tests), prefilter=True)


def _row(hit: dict[str, Any]) -> Row:
    row = Row(**{name: hit[name] for name in _COLUMNS})
    if row.vector is not None:
        row.vector = np.asarray(row.vector, dtype=np.float32)
    return row
