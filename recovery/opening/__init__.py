"""From what the user named (a file, an id, a folder or nothing) to the sessions to work on."""

from recovery.opening.folders import open_every_session, open_folder, open_likeliest, open_project
from recovery.opening.named import open_named
from recovery.opening.opened import Opened, open_file

__all__ = ["Opened", "open_every_session", "open_file", "open_folder", "open_likeliest", "open_named", "open_project"]
