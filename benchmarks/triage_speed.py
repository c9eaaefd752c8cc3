"""Time `recover triage` beside a bare `import lancedb`, in its own workspace and in one of 50,000 files.

python benchmarks/triage_speed.py TRANSCRIPT WORKSPACE
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET_RATIO = 0.5
FILES = 50_000
DOC_EVERY = 10


def make_large_repository(root: Path) -> None:
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(3, 9))) for _ in range(5000)]
    lines = [" ".join(chance.choices(words, k=14)) for _ in range(5000)]
    for number in range(FILES):
        path = root / f"part{number % 50}/module{number % 1000}/file{number}.{'py' if number % DOC_EVERY else 'md'}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"# {line}\n\n" for line in chance.sample(lines, 15)), encoding="utf-8")
    time.sleep(1)  # git reads again any file that is as new as its index
    settings = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "Add everything"]):
        subprocess.run(["git", *settings, *command], cwd=root, check=True)


def seconds(command: list[str], home: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env={**os.environ, "RECOVER_HOME": str(home)})
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("transcript", type=Path)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    triage = [sys.executable, "-m", "recovery", "triage", str(arguments.transcript), "--workspace"]
    with tempfile.TemporaryDirectory() as scratch:
        large = Path(scratch, "large")
        make_large_repository(large)
        commands = {
            "import lancedb": [sys.executable, "-c", "import lancedb"],
            "triage": [*triage, str(arguments.workspace)],
            f"triage, {FILES:,} files": [*triage, str(large)],
        }
        # In turn, so that other load falls on all alike. The first round only warms the caches.
        home = Path(scratch, "home")
        rounds = [[seconds(command, home) for command in commands.values()] for _ in range(arguments.rounds + 1)]
    medians = [statistics.median(column) for column in zip(*rounds[1:], strict=True)]
    for name, median in zip(commands, medians, strict=True):
        print(f"{name:24}{median:6.2f} s{median / medians[0]:7.2f} x")
    return int(medians[1] > TARGET_RATIO * medians[0])


if __name__ == "__main__":
    sys.exit(main())
