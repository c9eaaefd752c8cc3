"""The ids inside each record, cached in a small file, so that finding one opens no conversation."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from recovery.core.errors import StoreError
from recovery.core.files import stamp, write_atomically
from recovery.store.passages import PASSAGES_VERSION, passages
from recovery.store.record_file import read_record


class Ids(NamedTuple):
    native: str
    # Each id follows a space, so that one substring search tests them all for a prefix.
    items: str
    passages: str


def ids_in(record_path: Path, cache: Path) -> Ids:
    entry = cache / record_path.stem
    version = f"{PASSAGES_VERSION}-{stamp(record_path)}"
    with suppress(OSError, ValueError):
        cached_version, native, item_ids, passage_ids, _ = entry.read_bytes().decode().split("\n")
        if cached_version == version:
            return Ids(native, item_ids, passage_ids)

    record = read_record(record_path)
    ids = Ids(
        record.report.session.native_id,
        "".join(f" {item.id}" for item in record.report.items),
        "".join(f" {passage.id}" for passage in passages(record.id, record.turns)),
    )
    with suppress(StoreError):  # a full disk makes the next look-up slower, not this one wrong
        write_atomically(entry, "\n".join([version, *ids, ""]).encode(), sync=False)
    return ids


def starting_with(prefix: str, ids: str) -> list[str]:
    return [key for key in ids.split() if key.startswith(prefix)] if f" {prefix}" in ids else []
