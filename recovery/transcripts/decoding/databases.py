"""How to read another program's SQLite file without a trace. Discovery imports this, so it imports next to nothing."""

import re
from pathlib import Path


def read_only_uri(database: Path) -> str:
    """It also sees rows that are still in the write-ahead log."""
    has_log = Path(f"{database.resolve()}-wal").exists()
    with database.open("rb") as file:
        uses_log = file.read(19)[18:] == b"\2"
    # SQLite takes no host, so that of a Windows share such as \\wsl$ becomes part of the path.
    uri = re.sub("^file://(?!/)", "file:////", database.as_uri())
    # Opening a closed WAL database in the ordinary way would leave two new files beside it.
    return f"{uri}?{'immutable=1' if uses_log and not has_log else 'mode=ro'}"
