"""Store and index many sessions at once: `run.index` for a whole run, `run.index_within` against a clock."""
