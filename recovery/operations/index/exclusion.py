"""The projects that the user keeps out of the store."""

from pathlib import Path

from recovery.core.config import load_config
from recovery.core.files import resolved
from recovery.transcripts.discovery.scope import Scope


def is_excluded(*folders: str) -> bool:
    """Whether any of these is inside an excluded folder, or in a worktree of an excluded repository."""
    return any(_holds(excluded, folder) for excluded in load_config().exclude for folder in folders if folder)


def _holds(excluded: Path, folder: str) -> bool:
    path = Path(folder)
    if "\0" in folder or not path.is_absolute():
        return False
    if path.is_relative_to(excluded) or resolved(path).is_relative_to(resolved(excluded)):
        return True
    return (excluded / ".git").exists() and Scope(excluded).holds(folder)
