"""Tells when a transcript that has not changed would be read differently."""

import hashlib
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

_READING_CODE = ("recovery/transcripts", "recovery/core/redaction", "recovery/stages", "extractors/offline")


@cache
def reader_version() -> str:
    """A hash of the code and weights that read a transcript, and of the readers that other packages add.

    Unlike a number, nobody has to remember to raise it.
    """
    root, hashed = Path(__file__).parents[2], hashlib.sha256()
    for folder in _READING_CODE:
        for path in sorted(path for path in (root / folder).rglob("*") if path.suffix in (".py", ".json")):
            hashed.update(path.read_bytes())
    plugins = sorted(
        f"{each.value} {each.dist and each.dist.version}" for each in entry_points(group="recover.readers")
    )
    hashed.update(repr(plugins).encode())
    return hashed.hexdigest()
