import json

import pytest

from recovery.transcripts import read


@pytest.fixture
def load(tmp_path):
    """Write records, or raw lines, to a file and read it as a transcript."""

    def load(*records):
        path = tmp_path / "session.jsonl"
        path.write_bytes(b"".join(r if isinstance(r, bytes) else json.dumps(r).encode() + b"\n" for r in records))
        return read(path)

    return load
