"""Which stored sessions have points at risk in a project that has moved on."""

from pathlib import Path

from recovery.core import git
from recovery.core.errors import GitError
from recovery.memory import database
from recovery.memory.sync import sync


def project_folders() -> set[Path]:
    """Where the stored sessions' projects were last seen."""
    sync()
    with database.reading() as rows:
        return {Path(root) for (root,) in rows.execute("SELECT DISTINCT root FROM sessions WHERE root != ''")}


def overtaken() -> dict[str, str]:
    """Each such session, with its project's HEAD."""
    sync()
    with database.reading() as rows:
        at_risk = rows.execute(
            "SELECT id, root, head FROM sessions WHERE at_risk AND root != '' ORDER BY root"
        ).fetchall()
    heads = {root: _head(Path(root)) for root in {root for _, root, _ in at_risk}}
    return {session: heads[root] for session, root, head in at_risk if heads[root] not in ("", head)}


def note_checked(session: str, head: str) -> None:
    """So that a session that could not be checked at this commit is not tried again."""
    with database.writing() as rows:
        rows.execute("UPDATE sessions SET head = ? WHERE id = ?", (head, session))


def _head(root: Path) -> str:
    try:
        return git.head(root)
    except GitError:  # the last check stands until git works again
        return ""
