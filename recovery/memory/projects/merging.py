"""Makes one project of two keys that turn out to be one, as when two machines that each keyed it exchange stores."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from recovery.core.errors import ForgottenError, StoreError
from recovery.memory import events, sync
from recovery.memory.causes import latest_cause
from recovery.memory.projects.known import Known
from recovery.store import handoffs, log


def merge_doubles() -> dict[str, str]:
    """Move what each spare key holds to its project's first key, and return those moves. Every step can be repeated."""
    known = Known()
    doubles = {former: key for former, key in _doubles(known) if former in known.held and former != key}
    if not doubles:
        return {}
    from recovery.store import tombstones  # this loads pydantic

    forgotten = tombstones.in_force().projects
    moves: dict[str, str] = {}
    for former, key in doubles.items():
        key = moves.get(key, key)
        if former not in forgotten and key not in forgotten and former != key:
            after = ""
            with suppress(StoreError):
                after = latest_cause([former], {})
            log.append(log.MOVED, key, {"former": [former], "merged": True}, after)
            handoffs.move(former, key)
            for session in (record.session for record in Known().records if record.key == former):
                _move_record(session, key)
            moves = {old: key if new == former else new for old, new in moves.items()} | {former: key}
    with suppress(StoreError):
        sync.sync()
    return moves


def merged_into(key: str, known: Known) -> list[str]:
    """The keys that were merged into this one, or are about to be."""
    return [former for former, kept in _doubles(known) if kept == key]


def _doubles(known: Known) -> Iterator[tuple[str, str]]:
    """Pairs of a spare key and the one to keep."""
    for move in known.lines(log.MOVED):  # another machine may have gone on using the spare one
        if move.fields.get("merged"):
            yield from ((former, move.project) for former in events.texts(move, "former") if former not in known.by_key)
    plain = {key for key, seen in known.by_key.items() if not any(each.signs.birth for each in seen)}
    for key, _, signs, _ in known.sightings:
        if signs.birth:  # what the folder held before it was this repository, or as a shallow clone
            yield from ((former, key) for former in (signs.origin, signs.place) if former in known.unsigned)
    roots = {key: {each.signs.root for each in seen} - {""} for key, seen in known.by_key.items()}
    for former in known.unsigned:
        if len(owners := [key for key in roots if former in roots[key]]) == 1:
            yield former, owners[0]
    origins: dict[str, set[str]] = {key: set() for key in known.by_key}
    for checkout in known.checkouts:
        origins[checkout.key] |= {checkout.signs.origin} - {""}
    for first, later in combinations((key for key in known.by_key if key not in plain), 2):
        if len(origins[first] | origins[later]) > 1:
            continue
        shared, both = roots[first] & roots[later], bool(origins[first] and origins[later])
        # A root commit becomes a key only on a machine that knows no other project with it.
        unaware = any(
            one in shared and not known.by_key[other][0].signs.root for one, other in ((first, later), (later, first))
        )
        if unaware or (both and (shared or not roots[first] or not roots[later])):
            yield later, first


def _move_record(session: str, key: str) -> None:
    from dataclasses import replace

    from recovery.store import records

    with suppress(StoreError, ForgottenError):  # `doctor` names a damaged record
        if (record := records.load(session)) and record.report.project:
            record.report.project = replace(record.report.project, key=key)
            records.save(record)
