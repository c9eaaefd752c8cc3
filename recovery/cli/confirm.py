"""Vouch for an item, or ratify an agent's logged decision: it is trusted from now on. This undoes `dismiss`."""

import recovery
from recovery.cli import review
from recovery.cli.command import command


@command(__doc__)
@review.id_argument
def run(id: str, as_json: bool) -> int:
    return review.finish(recovery.confirm(id), "confirmed", as_json=as_json)
