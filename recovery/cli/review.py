"""Open the project's memory in the browser, to see it and put it right. It runs until Ctrl+C.

The page is served on this machine alone, and its address holds a token for this run.
"""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import click

from recovery.cli import flags
from recovery.cli.command import command
from recovery.cli.output import DONE, print_json, print_text


@command(__doc__)
@click.option("--project", type=flags.FOLDER, metavar="DIR", help="open this project (default: the current one)")
@click.option("--no-open", is_flag=True, help="only print the address")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="default: any that is free")
def run(project: Path | None, no_open: bool, port: int, as_json: bool) -> int:
    from recovery.web.server import ReviewServer

    server = ReviewServer(project or Path.cwd(), port)
    with suppress(KeyboardInterrupt):
        if as_json:
            print_json({"url": server.url})
        else:
            print_text(f"The review page is at {server.url}\nPress Ctrl+C to stop it.")
        if not no_open:
            _open_browser(server.url_for_once)
        server.run()
    return DONE


def _open_browser(url: str) -> None:
    """In a process of its own: a browser may write to stdout, take over the terminal, or not return until it is closed."""
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-I", "-m", "webbrowser", "-t", url]
    subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
