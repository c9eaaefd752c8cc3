"""From what the user named (a file, an id, a folder or nothing) to the sessions to work on."""

from recovery.operations.opening.by_name import open_named
from recovery.operations.opening.calling import open_calling
from recovery.operations.opening.folders import open_everything, open_likeliest, open_paths
from recovery.stages.read import Opened, open_file

__all__ = ["Opened", "open_calling", "open_everything", "open_file", "open_likeliest", "open_named", "open_paths"]
