"""Print the boot brief. It imports no click, so that a bare `recover boot` stays quick."""

from pathlib import Path

from recovery.cli.output import DONE, print_json, print_text
from recovery.continuity.boot.brief import boot
from recovery.memory import ledger
from recovery.views.markdown.brief import DEFAULT_BUDGET, render_brief


def print_brief(budget: int = DEFAULT_BUDGET, *, as_json: bool) -> int:
    brief = boot()
    fitted = render_brief(brief, budget)
    if as_json:
        print_json(_plain(fitted._asdict() | brief._asdict() | {"stats": ledger.stats(brief.tasks)}))
    else:
        print_text(fitted.text)
    return DONE


def _plain(value: object) -> object:
    """With named tuples as objects, where `json` would make them arrays."""
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value
