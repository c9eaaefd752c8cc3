"""What a check of the machine or the store found."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(slots=True)
class Finding:
    topic: str
    status: Literal["ok", "note", "problem"]
    detail: str
    next_step: str = ""
    facts: dict[str, object] = field(default_factory=dict)  # the detail's figures, for scripts
