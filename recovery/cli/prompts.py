"""Questions for a person. They go to stderr, which leaves stdout to the result."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import click

from recovery.core.agent_programs import inside_agent


def can_ask() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def person_is_here() -> bool:
    """Whether an answer would be a person's, as consent to spend must be."""
    return can_ask() and sys.stdout.isatty() and not inside_agent()


def pick_word(question: str, words: Mapping[str, str], default: str) -> str:
    """One of `words`, typed whole or by its key. No answer is the default."""
    with _until_input_ends():
        while True:
            typed = (
                str(click.prompt(question, default, show_default=False, prompt_suffix=" ", err=True)).strip().lower()
            )
            if (word := words.get(typed, typed)) in words.values():
                return word
            click.echo(f"Type one of {', '.join(words)}, or Enter for {default}.", err=True)
    return default


def confirm(question: str, *, default: bool = False) -> bool:
    """Enter gives the default. The end of the input is a no."""
    with _until_input_ends():
        return click.confirm(question, default, err=True)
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
