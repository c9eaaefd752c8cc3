import numpy as np
import pytest

from recovery.search.embedding import DIMENSIONS
from recovery.search.index.lance_import import import_lancedb
from recovery.search.index.rows import Row
from recovery.search.index.table import Table


def rows(session, count):
    vectors = np.random.default_rng(session).normal(size=(count, DIMENSIONS)).astype(np.float32)
    return [
        Row(str(number), str(session), "", "passage", "", "", f"night{session}", "{}", True, vector)
        for number, vector in enumerate(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    ]


@pytest.mark.parametrize(("upkeep", "added", "most"), [(Table.compact, 40, 2), (Table.tidy, 1001, 10)])
def test_a_large_table_does_not_split_further_with_each_run(tmp_path, upkeep, added, most):
    table = Table(tmp_path)
    for night in range(most + 4):
        latest = rows(night, added if night else 3000)
        table.replace([str(night)], latest)
        upkeep(table)
        stored = import_lancedb().connect(tmp_path).open_table("rows")
        assert stored.index_stats("vector_idx").num_indices <= most
        assert stored.stats()["fragment_stats"]["num_fragments"] <= most + 1
        (nearest,) = table.nearest(latest[7].vector, {}, 1)
        assert (nearest.session, nearest.id) == (str(night), "7")
    assert table.read_through().total() == 3000 + added * night
    assert len(table.matching("night1", {}, 5000)) == added
