"""How to read another program's SQLite file without a trace. Discovery imports this, so it imports next to nothing."""

from pathlib import Path


def read_only_uri(database: Path) -> str:
    """It also sees rows that are still in the write-ahead log."""
    has_log = Path(f"{database.resolve()}-wal").exists()
    with database.open("rb") as file:
        uses_log = file.read(19)[18:] == b"\2"
    # Opening a closed WAL database in the ordinary way would leave two new files beside it.
    return f"{database.as_uri()}?{'immutable=1' if uses_log and not has_log else 'mode=ro'}"
