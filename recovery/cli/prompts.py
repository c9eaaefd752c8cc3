"""Questions for a person. They go to stderr, which leaves stdout to the result."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click


def can_ask() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def confirm(question: str) -> bool:
    """No answer is a no."""
    with _until_input_ends():
        return click.confirm(question, err=True)
    return False


def pick_number(question: str, highest: int) -> int | None:
    """A number from 1 to `highest`, or None if the input ends first."""
    with _until_input_ends():
        asked = f"{question} [1-{highest}, Enter for 1]"
        return click.prompt(
            asked, "1", type=click.IntRange(1, highest), show_default=False, prompt_suffix=" ", err=True
        )
    return None


@contextmanager
def _until_input_ends() -> Iterator[None]:
    """Click raises the same error for the end of the input as for Ctrl-C, which must stop the command."""
    try:
        yield
    except click.Abort as stop:
        if isinstance(stop.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
