"""A progress bar on stderr, if that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int | None], None]]:
    """Gives a function to call with what is being done, how many are done, and of how many (None if unknown)."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    # No thread and no stand-in streams, since the indexer starts processes meanwhile.
    bar = Progress(
        *columns,
        console=console,
        disable=not console.is_interactive,
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task("", total=None)

    def show(doing: str, done: int, total: int | None) -> None:
        bar.update(task, description=doing, completed=done, total=total, refresh=True)
        if done != total:
            bar.start()
        elif bar.live.is_started:  # the line is free for what is said between two steps
            bar.stop()

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()
