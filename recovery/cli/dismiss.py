"""Hide an item, a log entry, a task, or the brief's dead session or handoff. `confirm` brings it back."""

import recovery
from recovery.cli import reviewing
from recovery.cli.command import command


@command(__doc__)
@reviewing.id_argument
def run(id: str, as_json: bool) -> int:
    return reviewing.finish(recovery.dismiss(id), "dismissed", as_json=as_json)
