"""Count leaked credentials and damaged look-alikes, and time redaction on the transcripts that are named.

python benchmarks/redaction.py [TRANSCRIPT.jsonl ...]
"""

import json
import runpy
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from recovery.core.redaction import redactor

SEEDS = range(20)


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)


def main() -> None:
    seeded = runpy.run_path(str(Path(__file__).parents[1] / "tests/core/redaction/seeded.py"))
    redact = redactor()
    for name in seeded["SETS"]:
        drawn = [seeded["cases"](name, seed) for seed in SEEDS]
        for side, fault in enumerate(("leaked", "damaged")):
            failed = Counter(case.template for each in drawn for case in each[side] if case.fails(redact))
            size = len(drawn[0][side])
            print(f"{name}: {failed.total() / size / len(SEEDS):.1%} of {size} {fault}")
            for template, count in failed.most_common():
                print(f"  {count:2} of {len(SEEDS)}  {template}")
    lines = (line for path in sys.argv[1:] for line in Path(path).read_bytes().splitlines())
    if texts := [text for line in lines for text in strings(json.loads(line))]:
        started = time.process_time()
        changed = sum(redact(text) != text for text in texts)
        megabytes = sum(map(len, texts)) / 1e6
        print(f"{megabytes / (time.process_time() - started):.1f} MB/s on {megabytes:.1f} MB; {changed} texts changed")


if __name__ == "__main__":
    main()
