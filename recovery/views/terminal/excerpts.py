"""An excerpt in the terminal: who said what, in whole sentences, and no claim about what it means."""

from __future__ import annotations

from itertools import zip_longest
from typing import TYPE_CHECKING

from recovery.core import labels
from recovery.core.text import columns, pad, wrap
from recovery.views import words

if TYPE_CHECKING:
    from collections.abc import Sequence

    from extractors.schema import Item
    from recovery.views.terminal.style import Style

KEY = "An excerpt is a place worth a look, and may not still hold. `recover confirm ID` makes it a point."

_PLACE_WIDTH = 11
_SPEAKER_WIDTH = 7


def quotation(item: Item, style: Style, place: str) -> list[str]:
    """The exchange, with `place` in the left margin, or above it where that is too narrow."""
    beside = not style.narrow and columns(place) < _PLACE_WIDTH
    margin = _PLACE_WIDTH if not style.narrow else 0
    body = []
    for who, text in words.exchange(item):
        speaker = style.paint(pad(style.user if who == "user" else "agent", _SPEAKER_WIDTH), "cyan")
        first, *rest = wrap(text, style.width - 2 - margin - _SPEAKER_WIDTH - 1)
        body += [speaker + first, *(" " * (_SPEAKER_WIDTH + 1) + line for line in rest)]
    places = [style.paint(pad(place, margin), "dim")] if beside else []
    lines = [f"  {left}{line}" for left, line in zip_longest(places, body, fillvalue=" " * margin)]
    return lines if beside else style.paragraph(place, 2, tone="dim") + lines


def remark(text: str, style: Style) -> list[str]:
    """Our own words, under a quotation."""
    return style.paragraph(text, 2 if style.narrow else 2 + _PLACE_WIDTH, tone="dim")


def conversation(items: Sequence[Item], style: Style, day: str) -> list[str]:
    """A session's excerpts in the order that they were said. A date is given where it is not the `day` already named."""
    lines = []
    for item in labels.as_conversation(items):
        if item.date and item.date != day:
            lines += style.paragraph(day := item.date, 2, tone="dim")
        lines += quotation(item, style, labels.start(item))
    return lines
