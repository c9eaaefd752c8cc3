"""Tells whether stored text was redacted by every rule that is now in force."""

from functools import cache
from pathlib import Path

from recovery.core.config import load_config
from recovery.core.ids import digest


def rules_in_force() -> list[str]:
    """A digest of our rules, and one for each of the user's patterns, so that dropping a pattern outdates nothing."""
    return [_built_in(), *(digest(pattern.pattern) for pattern in load_config().redact_patterns)]


def covers_rules(applied: object) -> bool:
    return isinstance(applied, list) and all(rule in applied for rule in rules_in_force())


@cache
def _built_in() -> str:
    return digest(*(path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))))
