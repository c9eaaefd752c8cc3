"""Fill a store to a given number of rows with copies of another store's sessions, to time search at scale.

The records and the index are written by the product's own code. Each round of copies has its own ids and projects.
A text is embedded once, and each copy gets that vector with some noise. The vocabulary does not grow with the copies.
"""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np

from recovery.core.ids import digest
from recovery.memory import write
from recovery.search.embedding import Embedder, Vector
from recovery.search.index.rows import rows_of
from recovery.search.index.updating import Index
from recovery.store import records
from recovery.store.records import Record

NOISE = 0.02  # in each dimension: a copy's cosine with its original is about 0.93


def fill(source: Path, target: Path, rows: int) -> tuple[int, int]:
    """Returns the rows and sessions that the index then holds."""
    with patch.dict(os.environ, RECOVER_HOME=str(source)):
        originals = [record for session in records.session_ids() if (record := records.load(session))]
    chance, embed_once = np.random.default_rng(0), cache(Embedder.gist)

    def embed(embedder: Embedder, text: str) -> Vector:
        vector = embed_once(embedder, text)
        moved = vector + chance.normal(0, NOISE, vector.shape)
        return np.asarray(moved / np.linalg.norm(moved), dtype=np.float32)

    with patch.dict(os.environ, RECOVER_HOME=str(target)), patch.object(Embedder, "gist", embed):
        saved = 0
        for record, size in _copies(originals):
            write.save(record)
            if (saved := saved + size) >= rows:
                break
        index = Index()
        held = index.update()[0].read_through()
        index.compact()  # as `recover index` ends
    return held.total(), len(held)


def _copies(originals: list[Record]) -> Iterator[tuple[Record, int]]:
    sizes = [len(rows_of(record)) for record in originals]
    for number in count():
        for record, size in zip(originals, sizes, strict=True):
            report = record.report.model_copy(deep=True)
            report.session.id = digest(number, record.id)
            report.session.native_id = f"{number}-{report.session.native_id}"
            if report.project:
                report.project = replace(report.project, key=digest(number, report.project.key))
            for item in report.items:
                item.id = digest(number, item.id)
            yield Record(report, record.turns), size
