"""Cut the condensed conversation into parts that fit one request each."""

from collections.abc import Iterable
from dataclasses import dataclass

from extractors.llm.condense import Block, clip

WINDOW_CHARS = 100_000
MIN_WINDOW_CHARS = 500


@dataclass(frozen=True)
class Window:
    text: str
    first: int  # index of its first turn
    last: int


def split(blocks: Iterable[Block], limit: int = WINDOW_CHARS) -> list[Window]:
    """Fills from the start and cuts between turns, so growth changes only the last window."""
    if limit < MIN_WINDOW_CHARS:
        raise ValueError(f"A window of {limit} characters is too small. Use {MIN_WINDOW_CHARS} or more.")
    groups: list[list[Block]] = []
    room = 0
    for block in blocks:
        text = clip(block.text, limit)
        if len(text) > room:
            groups.append([])
            room = limit
        groups[-1].append(Block(block.index, text))
        room -= len(text) + 1
    return [Window("\n".join(block.text for block in group), group[0].index, group[-1].index) for group in groups]
