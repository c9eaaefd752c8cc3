"""The boot brief as JSON."""

from pathlib import Path

from recovery.continuity.boot.brief import Brief
from recovery.memory import ledger
from recovery.views.markdown.fitting import Fitted


def brief_json(brief: Brief, fitted: Fitted) -> object:
    return _plain(fitted._asdict() | brief._asdict() | {"stats": ledger.stats(brief.tasks)})


def _plain(value: object) -> object:
    """With named tuples as objects, where `json` would make them arrays."""
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value
