"""Vouch for an item, or ratify an agent's logged decision: it is trusted from now on. This undoes `dismiss`."""

import recovery
from recovery.cli import reviewing
from recovery.cli.command import command


@command(__doc__)
@reviewing.id_argument
def run(id: str, as_json: bool) -> int:
    return reviewing.finish(recovery.confirm(id), "confirmed", as_json=as_json)
