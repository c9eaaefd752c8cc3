"""What `share` wrote into a repository, or would write."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class SharedFile:
    id: str  # the point's
    file: str  # from the top of the repository
    title: str
    note: str = ""


@dataclass(slots=True)
class Shared:
    folder: str
    dry_run: bool
    added: list[SharedFile] = field(default_factory=list)
    updated: list[SharedFile] = field(default_factory=list)
    kept: list[SharedFile] = field(default_factory=list)  # they differ from the store, and someone else made them so
    unchanged: int = 0
    unread: int = 0  # sessions that no model has read, whose points are not known
    held: list[SharedFile] = field(default_factory=list)  # they have no file until the user has decided
    files: int = 0  # that were shared before, by anyone
