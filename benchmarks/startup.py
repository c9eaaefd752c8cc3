"""Time the commands that people and agents wait for, in a heavy user's year and in a tenth of it. Needs Linux or macOS.

Each runs in turn with its yardstick, and a figure is the median of its processor time, with that of its children.
It exits 1 if a hook, `boot` or `log` is over its limit. To time another, add it to `COMMANDS`.
"""

import argparse
import json
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import made_up_store

from recovery.core.home import queue_folder

SIZES = (500, 5000)  # sessions
NEW = "NEW_NUMBER"  # replaced for each run, since a reminder is given once a session
PYTHON, LANCEDB = "import json, pathlib, subprocess", "import lancedb"
PLAN = f"Let's use Redis for the price cache. Then tidy {made_up_store.COMMON_WORDS}."
QUESTION = "why not Redis for the price cache"


class Command(NamedTuple):
    arguments: list[str]
    expected: str = ""  # in its output, so that a command that gives up early cannot pass
    stdin: str = ""
    yardstick: str = PYTHON
    limit: float | None = None  # as a multiple of the yardstick
    before: "Command | None" = None  # is not timed


def _recover(*words: str, expected: str, **rest: object) -> Command:
    return Command(["-m", "recovery", *words], expected, **rest)


def _hook(event: str, expected: str = "", limit: float = 5, **fields: object) -> Command:
    sent = {"session_id": NEW, "transcript_path": "../live.jsonl", **fields}
    return _recover("hook", event, expected=expected, stdin=json.dumps(sent), limit=limit)


_LOG = _recover(
    "log", "decision", f"Print {made_up_store.COMMON_WORDS} {NEW} instead of mailing it", expected="Logged", limit=6
)
_SEARCH = _recover("search", QUESTION, expected="Redis for the price cache", yardstick=LANCEDB)
COMMANDS = {
    "boot": _recover("boot", expected="session died", limit=5),
    "session-start": _hook("session-start", "session died", 4),
    "pre-compact": _hook("pre-compact"),
    "compacted": _hook("session-start", "Kept: figures", source="compact")._replace(before=_hook("pre-compact")),
    "session-end": _hook("session-end"),
    "prompt": _hook("prompt", "Ruled out", 4, prompt=PLAN),
    "pre-edit": _hook("pre-edit", "Ruled out", tool_input={"file_path": "module_1.py"}),
    "log": _LOG,
    "journal": _recover("journal", expected="session"),
    "check": _recover("check", PLAN, expected="Redis for the price cache", yardstick=LANCEDB),
    "why": _recover("why", QUESTION, expected="the kiosks run offline", yardstick=LANCEDB),
    "search": _SEARCH,
    "search-after-log": _SEARCH._replace(before=_LOG),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="COMMAND", help=f"of {', '.join(COMMANDS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build the stores here, or use those that are here")
    given = parser.parse_args()
    commands = {name: COMMANDS[name] for name in given.names or COMMANDS}
    with TemporaryDirectory() as scratch:
        homes = {size: (given.keep or Path(scratch)).resolve() / str(size) for size in SIZES}
        for size, home in homes.items():
            if not home.exists():
                home.mkdir(parents=True)
                made_up_store.build(home, size)
            if any(command.yardstick == LANCEDB for command in commands.values()):
                made_up_store.enter(home)
                made_up_store.index()
        seconds = _medians(commands, homes, given.rounds)
    small, large = SIZES
    print(f"{'Sessions:':<18}{small:>9,}{large:>10,}   Growth  Against its yardstick, at {large:,}")
    over = False
    for name, command in commands.items():
        few, many, yardstick = seconds[name, small], seconds[name, large], seconds[command.yardstick, large]
        print(
            f"{name:<18}{few * 1000:6.0f} ms{many * 1000:7.0f} ms{many / few:8.2f}x"
            f"{many / yardstick:7.2f}x  {command.yardstick} ({yardstick * 1000:.0f} ms)"
        )
        over |= command.limit is not None and many > command.limit * yardstick
    return int(over)


def _medians(commands: dict[str, Command], homes: dict[int, Path], rounds: int) -> dict[tuple[str, int], float]:
    """In turn, so that a busy machine slows all alike. A first round fills the caches."""
    yardsticks = {command.yardstick: Command(["-c", command.yardstick]) for command in commands.values()}
    taken = defaultdict(list)
    for _ in range(rounds + 1):
        for size, home in homes.items():
            folder = made_up_store.enter(home)
            for name, command in (commands | yardsticks if size == SIZES[-1] else commands).items():
                taken[name, size].append(_time(command, folder))
    return {key: statistics.median(each[1:]) for key, each in taken.items()}


def _time(command: Command, folder: Path, number: str = "") -> float:
    number = number or str(time.time_ns())
    if command.before:
        _time(command.before, folder, number)
    start = _spent()
    done = subprocess.run(
        [sys.executable, *(word.replace(NEW, number) for word in command.arguments)],
        cwd=folder,
        input=command.stdin.replace(NEW, number),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if done.returncode not in (0, 3) or command.expected not in done.stdout:  # 3 is a conflict
        sys.exit(f"{command.arguments} did not print {command.expected!r}:\n{done.stdout}{done.stderr}")
    shutil.rmtree(queue_folder())  # or the next search would store what a hook has queued
    return _spent() - start


def _spent() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    sys.exit(main())
