"""What an export wrote, and what an import took in."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Exported:
    file: str
    sessions: int = 0
    entries: int = 0
    problems: list[str] = field(default_factory=list)  # records that were left out
    conversations: bool = True  # whether the file holds them


@dataclass(slots=True)
class Counts:
    """The last five add up to `found`."""

    found: int = 0
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    forgotten: int = 0
    failed: int = 0


@dataclass(slots=True)
class Imported:
    sessions: Counts = field(default_factory=Counts)
    entries: Counts = field(default_factory=Counts)
    tombstones: int = 0  # new ones, which were carried out here
    removed: list[str] = field(default_factory=list)  # this store's sessions that they named
    problems: list[str] = field(default_factory=list)
