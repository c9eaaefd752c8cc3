"""The choices that a user makes for a run."""

from dataclasses import dataclass
from pathlib import Path

# In points that discarding can be expected to lose: see `risk` in verdict.py.
DEFAULT_THRESHOLD = 0.6


@dataclass(frozen=True, slots=True)
class Options:
    workspace: Path | None = None  # default: the transcript's own working directory
    session: str | None = None  # which one, in a file that holds several; default: the latest
    threshold: float = DEFAULT_THRESHOLD  # recover when the items at risk weigh this much
    model: str = "offline"
    base_url: str | None = None
    window: int | None = None  # characters of conversation a request; lower it for a small local model
    write_back: str | Path | None = None  # add the items at risk to this Markdown file, or folder of ADRs
    force: bool = False  # call the model despite a discard, or an earlier reading
    again: bool = True  # whether naming another model than the one that read a session asks for a new reading
