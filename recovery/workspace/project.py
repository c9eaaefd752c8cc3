"""The project that a report names. `memory.projects` says which one that is."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Project:
    key: str  # from the root commit, else the remote, else the path, when the project was first seen
    name: str
    root: str = ""
    head: str = ""  # the commit at which the items were checked
