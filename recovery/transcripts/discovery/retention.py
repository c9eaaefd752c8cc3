"""When an agent deletes a transcript, according to the user's settings."""

import re
from pathlib import Path
from typing import NamedTuple

from recovery.transcripts.decoding.values import as_object, as_text
from recovery.transcripts.discovery.peek import document

DAY = 86_400
DEFAULT_DAYS = 30
WARNING_DAYS = 7
_DAYS_IN = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}


class Retention(NamedTuple):
    days: float | None  # after the last write; None if age deletes nothing
    setting: str  # what to change, and in which file
    sessions: int | None = None  # only this many of a project's sessions are kept


def claude_code(root: Path) -> Retention:
    settings = root / "settings.json"
    days = _positive(as_object(document(settings)).get("cleanupPeriodDays"))
    return Retention(days or DEFAULT_DAYS, f"cleanupPeriodDays in {settings}")


def gemini(root: Path) -> Retention:
    settings = (root.parents[1] / root.name if root.parent.name == ".cache" else root) / "settings.json"
    policy = as_object(as_object(as_object(document(settings)).get("general")).get("sessionRetention"))
    setting = f"general.sessionRetention in {settings}"
    if policy.get("enabled") is False:
        return Retention(None, setting)
    age = re.fullmatch(r"(\d{1,9})([hdwm])", as_text(policy.get("maxAge")))
    days = int(age[1]) * _DAYS_IN[age[2]] if age else DEFAULT_DAYS
    return Retention(days, setting, _positive(policy.get("maxCount")))


def _positive(value: object) -> int | None:
    return value if type(value) is int and value > 0 else None
