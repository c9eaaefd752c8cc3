"""Change one table in a TOML text, and keep its comments and layout."""

import re
import tomllib
from collections.abc import MutableMapping
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from recovery.agents.install.json_text import Place


def parse(text: str) -> Any:
    return tomllib.loads(text)


def put(text: str, place: Place, value: object) -> str:
    document = tomlkit.parse(text)
    parent = _at(document, place[:-1])
    if isinstance(parent, InlineTable) and isinstance(value, dict):
        value = _inline(value)
    parent[place[-1]] = value
    return tomlkit.dumps(document)


def drop(text: str, place: Place) -> str:
    """To tomlkit a table holds the comments below it, so it is emptied, and then its headers are taken out."""
    document = tomlkit.parse(text)
    _empty(_at(document, place[:-1]), place[-1])
    name = r"\.".join(re.escape(str(key)) for key in place)
    document = tomlkit.parse(re.sub(rf"(?m)(?:^\n)?^\[{name}(?:\.[^\n]*)?\]$\n?", "", tomlkit.dumps(document)))
    _at(document, place[:-1]).pop(place[-1], None)  # if its header is spelled some other way
    return tomlkit.dumps(document)


def _at(table: Any, place: Place) -> Any:
    for key in place:
        table = table.get(key, {})
    return table


def _empty(parent: Any, key: str | int) -> None:
    child = parent.get(key)
    if isinstance(child, MutableMapping) and not isinstance(child, InlineTable):
        for name in list(child):
            _empty(child, name)
    else:
        parent.pop(key, None)


def _inline(values: dict[str, object]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update({key: _inline(value) if isinstance(value, dict) else value for key, value in values.items()})
    return table
