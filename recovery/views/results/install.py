"""The changes to an agent's settings that an install or an uninstall plans."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple


class Change(NamedTuple):
    action: Literal["add", "update", "remove"]
    what: str
    command: str


@dataclass(slots=True)
class Edit:
    path: Path
    content: bytes | None  # None: the file goes
    backup: bytes | None  # the file from before recover was first in it; None if there is to be no backup
    changes: list[Change] = field(default_factory=list)


def backup_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.before-recover")
