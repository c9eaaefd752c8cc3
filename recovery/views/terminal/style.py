"""How wide a view is, and whether it has colour."""

import os
from dataclasses import dataclass
from typing import Literal, TextIO

from recovery.core.text import columns, pad, wrap

Tone = Literal["plain", "bold", "dim", "red", "green", "yellow", "cyan"]

DEFAULT_WIDTH = 100
MIN_WIDTH = 40
MAX_WIDTH = 120
LABEL_WIDTH = 14

_CODES = {"bold": "1", "dim": "2", "red": "1;31", "green": "1;32", "yellow": "1;33", "cyan": "36"}


@dataclass(frozen=True)
class Style:
    width: int = DEFAULT_WIDTH
    colour: bool = False
    user: str = "you"  # what the user is called beside their words

    @classmethod
    def for_stream(cls, stream: TextIO) -> "Style":
        terminal = stream.isatty()
        width = os.environ.get("COLUMNS", "")
        chosen = int(width) if width.isdecimal() else _terminal_width(stream) if terminal else 0
        # The old Windows console prints escape codes as they are; its successors announce themselves.
        capable = os.name != "nt" or any(name in os.environ for name in ("WT_SESSION", "TERM", "TERM_PROGRAM"))
        wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        return cls(min(max(chosen or DEFAULT_WIDTH, MIN_WIDTH), MAX_WIDTH), terminal and capable and wanted)

    @property
    def narrow(self) -> bool:
        """Too narrow for a column of labels beside the text."""
        return self.width < 60

    @property
    def indent(self) -> int:
        """The column where a row's text starts."""
        return 4 if self.narrow else 2 + LABEL_WIDTH + 1

    def paint(self, text: str, tone: Tone) -> str:
        return f"\x1b[{_CODES[tone]}m{text}\x1b[0m" if self.colour and text and tone != "plain" else text

    def paragraph(self, text: str, indent: int = 0, max_lines: int | None = None, tone: Tone = "plain") -> list[str]:
        return [" " * indent + self.paint(line, tone) for line in wrap(text, self.width - indent, max_lines)]

    def row(
        self, label: str, text: str, max_lines: int | None = None, *, margin: str = "", tone: Tone = "cyan"
    ) -> list[str]:
        """`text` beside its label, with `margin` at the right edge. No text, no row."""
        beside = bool(margin) and not self.narrow and columns(margin) < self.width // 4
        room = self.width - self.indent - (columns(margin) + 2 if beside else 0)
        lines = wrap(text, room, max_lines)
        if not lines:
            return []
        if beside:
            lines[0] = f"{pad(lines[0], room)}  {self.paint(margin, 'dim')}"
        body = [" " * self.indent + line for line in lines]
        if not self.narrow:
            body[0] = f"  {self.paint(label, tone)}{' ' * (LABEL_WIDTH - columns(label))} {lines[0]}"
        elif label:
            body.insert(0, f"  {self.paint(label, tone)}")
        return body if beside else body + self.paragraph(margin, self.indent, tone="dim")

    def section(self, title: str, lines: list[str]) -> list[str]:
        """`lines` under a heading. No lines, no heading."""
        return ["", *self.paragraph(title, tone="bold"), *lines] if lines else []


def _terminal_width(stream: TextIO) -> int:
    try:
        return os.get_terminal_size(stream.fileno()).columns
    except (OSError, ValueError):
        return 0
