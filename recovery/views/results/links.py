"""A link, ready to be shown."""

from typing import NamedTuple

from recovery.memory.link_log import Link
from recovery.memory.positions import Position


class ShownLink(NamedTuple):
    link: Link
    later: Position
    earlier: Position
