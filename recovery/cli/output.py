"""One voice for every command: results on stdout, everything else on stderr."""

import json
import sys
from typing import TYPE_CHECKING

from recovery.core.text import printable

if TYPE_CHECKING:
    from recovery.views.terminal.style import Style

DONE, FAILED, WRONG_USAGE, CONFLICT, WAITING = 0, 1, 2, 3, 75


def style() -> "Style":
    from recovery.views.terminal.style import Style  # it loads dataclasses, which boot and the hooks do without

    return Style.for_stream(sys.stdout)


def print_text(text: str) -> None:
    print(text.rstrip("\n"), flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2), flush=True)


def warn(message: str) -> None:
    print(f"recover: {printable(message)}", file=sys.stderr)
