"""Time `recover index` on an archive: the first run, a rerun, and a tenth of the files.

python benchmarks/indexing.py ARCHIVE [--workspace DIR] [--against PYTHON]

PYTHON has another version of recover installed. Its first run is measured too.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MB = 1e6


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_mb: float  # of all its processes together
    counts: dict[str, int]


def parse_seconds(files: list[Path]) -> float:
    start = time.perf_counter()
    for path in files:
        with path.open("rb") as lines:
            for line in lines:
                try:  # noqa: SIM105 - suppress would slow the baseline
                    json.loads(line)
                except ValueError:
                    pass
    return time.perf_counter() - start


def resident_mb(process: int) -> float:
    """A process and its descendants. 0 without Linux's /proc."""
    with suppress(OSError):
        own = int(Path(f"/proc/{process}/statm").read_text(encoding="utf-8").split()[1]) * os.sysconf("SC_PAGE_SIZE")
        children = Path(f"/proc/{process}/task/{process}/children").read_text(encoding="utf-8").split()
        return own / MB + sum(resident_mb(int(child)) for child in children)
    return 0


def index(paths: list[Path], home: Path, flags: list[str], python: str = sys.executable) -> Run:
    command = [python, "-P", "-m", "recovery", "index", *map(str, paths), "--json", *flags]
    with tempfile.TemporaryFile() as output:
        start, spent, peak = time.perf_counter(), sum(os.times()[2:4]), 0.0
        process = subprocess.Popen(command, stdout=output, env={**os.environ, "RECOVER_HOME": str(home)})
        while process.poll() is None:
            peak = max(peak, resident_mb(process.pid))
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        output.seek(0)
        result = json.load(output)
    counts = {name: result[name] for name in ("found", "indexed", "unchanged", "skipped", "failed")}
    return Run(seconds, sum(os.times()[2:4]) - spent, peak, counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--workspace")
    parser.add_argument("--against", metavar="PYTHON")
    arguments = parser.parse_args()
    flags = ["--workspace", arguments.workspace] if arguments.workspace else []
    files = sorted(arguments.archive.rglob("*.jsonl"), key=lambda path: path.stat().st_size)
    tenth = files[5::10] or files[:1]
    size, tenth_size = (sum(path.stat().st_size for path in group) / MB for group in (files, tenth))
    parse = min(parse_seconds(files) for _ in range(2))  # the first pass also fills the disk cache
    with tempfile.TemporaryDirectory() as scratch:
        small = index(tenth, Path(scratch, "small"), flags)
        first, again = (index([arguments.archive], Path(scratch, "whole"), flags) for _ in range(2))
        other = arguments.against and index([arguments.archive], Path(scratch, "other"), flags, arguments.against)
        kept = sum(path.stat().st_size for path in Path(scratch, "whole").rglob("*") if path.is_file()) / MB
    print(f"{len(files)} files, {size:.0f} MB; one json.loads pass takes {parse:.1f} s; the store is {kept:.0f} MB")
    print(f"first run  {first.seconds:.1f} s, {size / first.seconds:.2f} MB/s, {first.counts}")
    print(f"           {first.seconds / parse:.1f}x the pass; {first.peak_mb:.0f} MB of memory")
    print(f"           {first.processor_seconds:.0f} s of processor time")
    if other:
        print(f"the other  {other.processor_seconds:.0f} s of processor time, {other.peak_mb:.0f} MB of memory")
        print(f"           this one takes {first.processor_seconds / other.processor_seconds:.2f} of that time")
    print(f"rerun      {again.seconds:.2f} s, {again.seconds / first.seconds:.1%} of the first, {again.counts}")
    print(f"a tenth    {tenth_size:.0f} MB, {small.seconds:.1f} s, {small.peak_mb:.0f} MB of memory")
    print(f"           the whole takes {first.seconds / small.seconds:.1f}x as long")


if __name__ == "__main__":
    main()
