"""JSON values that know their line, so that a quote from a pretty-printed file cites the right one."""

from typing import Any


class Text(str):
    __slots__ = ("line",)
    line: int


class Node(dict[str, Any]):
    __slots__ = ("line",)
    line: int


def at_line(text: str, line: int) -> Text:
    located = Text(text)
    located.line = line
    return located


def line_of(value: object, default: int) -> int:
    return value.line if isinstance(value, Text | Node) else default


def line_holding(value: object, piece: str) -> int | None:
    """The line of the first string inside `value` that contains `piece`."""
    if isinstance(value, Text):
        return value.line if piece in value else None
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return next(filter(None, (line_holding(child, piece) for child in children)), None)


def cut_from(whole: object, piece: str) -> str:
    """`piece` on the line of `whole`: string methods and patterns return plain strings, which have none."""
    return at_line(piece, whole.line) if isinstance(whole, Text | Node) else piece
