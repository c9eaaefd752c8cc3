"""Cut the condensed conversation into parts that fit one request each."""

from collections.abc import Iterable
from dataclasses import dataclass

from extractors.llm.condense import Block, clip

WINDOW_CHARS = 100_000
MIN_WINDOW_CHARS = 500
_LEAD_IN_SHARE = 16  # a lead-in's requests, and its latest turns, each get this part of a window's size
_REQUEST_CHARS, _RECENT_CHARS = 400, 900


@dataclass(frozen=True)
class Window:
    text: str
    first: int  # index of its first turn
    last: int
    lead_in: str = ""  # what the user asked before it, and the turns just before it


def split(blocks: Iterable[Block], limit: int = WINDOW_CHARS, start: int = 0) -> list[Window]:
    """Fills from the turn `start` and cuts between turns, so growth changes only the last window."""
    if limit < MIN_WINDOW_CHARS:
        raise ValueError(f"A window of {limit} characters is too small. Use {MIN_WINDOW_CHARS} or more.")
    groups: list[list[Block]] = []
    room = 0
    every = list(blocks)
    for block in (block for block in every if block.index >= start):
        text = clip(block.text, limit)
        if len(text) > room:
            groups.append([])
            room = limit
        groups[-1].append(Block(block.index, text))
        room -= len(text) + 1
    return [
        Window(
            "\n".join(block.text for block in group),
            group[0].index,
            group[-1].index,
            _lead_in(every, group[0].index, limit),
        )
        for group in groups
    ]


def _lead_in(blocks: list[Block], first: int, limit: int) -> str:
    """Without it, a part that opens on "yes, go on" would not know what is wanted."""
    earlier = [block for block in blocks if block.index < first]
    asked = [block for block in earlier if block.by_user]
    chosen: dict[int, str] = {}
    for candidates, longest in (([*asked[:1], *asked[::-1]], _REQUEST_CHARS), (earlier[::-1], _RECENT_CHARS)):
        room = limit // _LEAD_IN_SHARE
        for block in candidates:
            text = clip(block.text, longest)
            if (room := room - len(text)) < 0:
                break
            chosen[block.index] = text
    return "\n".join(chosen[index] for index in sorted(chosen))
