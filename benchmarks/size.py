"""Peak memory and time of `recover triage` on generated transcripts. Needs Linux or macOS.

python benchmarks/size.py [MEGABYTES ...]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

TARGET_MB = 500
NOUNS = "cache parser queue index session router schema worker token ledger buffer client report socket".split()  # noqa: SIM905
PROMPTS = ["Make the {0} work without the {1}.", "The {0} is slow since we added the {1}. Can you find out why?"]
NARRATION = [
    "Let me look at how the {0} uses the {1}.",
    "The {0} calls the {1} once for each entry, and `{1}_{2}` passes the result on.",
    "Now I'll update the {0} and run its tests.",
    "That covers the {0}. The {1} follows the same pattern in `{0}_{2}.py`.",
]
JUDGMENT = [
    "I'm keeping the {0} in `{1}_{2}` instead of the {1}, because the {1} is rebuilt on every start.",
    "Batching the {0} didn't work: `{1}_{2}` needs each answer before the next call.",
]


class Generator:
    """A Claude Code session in the proportions of real ones: about 3 KB a record, mostly tool output and progress."""

    def __init__(self, cwd: Path) -> None:
        self.random = random.Random(0)
        self.cwd = cwd
        self.parent: str | None = None
        self.clock = datetime(2026, 1, 1, tzinfo=UTC)
        self.listing = "\n".join(self.fill("    {0}_{2} = load_{1}({0}, retries={2})") for _ in range(5000))

    def fill(self, template: str) -> str:
        return template.format(*self.random.sample(NOUNS, 2), self.random.randrange(10_000))

    def prose(self, sentences: int) -> str:
        kinds = (JUDGMENT if self.random.random() < 0.03 else NARRATION for _ in range(sentences))
        return " ".join(self.fill(self.random.choice(kind)) for kind in kinds)

    def code(self, mean: int) -> str:
        start = self.random.randrange(len(self.listing) // 2)
        return self.listing[start : start + int(self.random.expovariate(1 / mean))]

    def record(self, kind: str, **fields: Any) -> dict[str, Any]:
        parent, self.parent = self.parent, str(uuid.UUID(int=self.random.getrandbits(128)))
        self.clock += timedelta(seconds=2)
        envelope = {"type": kind, "parentUuid": parent, "uuid": self.parent, "timestamp": self.clock.isoformat()}
        return {**envelope, "sessionId": "benchmark", "cwd": str(self.cwd), "gitBranch": "main", **fields}

    def agent(self, **block: Any) -> dict[str, Any]:
        return self.record("assistant", message={"role": "assistant", "content": [block]})

    def exchange(self) -> Iterator[dict[str, Any]]:
        yield self.record("user", message={"role": "user", "content": self.fill(self.random.choice(PROMPTS))})
        for _ in range(12):
            if self.random.random() < 0.35:
                yield self.agent(type="thinking", thinking=self.prose(6), signature="s" * 1500)
            if self.random.random() < 0.4:
                yield self.agent(type="text", text=self.prose(2))
            yield from self.call()
        yield self.agent(type="text", text=self.prose(12))

    def call(self) -> Iterator[dict[str, Any]]:
        path = str(self.cwd / self.fill("src/{0}/{1}.py"))
        name, arguments, output = self.random.choice(
            [
                ("Bash", {"command": self.fill("pytest tests/{0} -k {1}_{2}")}, self.code(2000)),
                ("Read", {"file_path": path}, self.code(7000)),
                ("Edit", {"file_path": path, "old_string": self.code(400), "new_string": self.code(600)}, "Updated."),
            ]
        )
        call_id = f"toolu_{self.parent}"
        yield self.agent(type="tool_use", id=call_id, name=name, input=arguments)
        for _ in range(self.random.randint(0, 3)):
            yield self.record("progress", data={"output": self.code(1200)})
        result = {"type": "tool_result", "tool_use_id": call_id, "content": output}
        result["is_error"] = name == "Bash" and self.random.random() < 0.12
        yield self.record("user", message={"role": "user", "content": [result]}, toolUseResult={"stdout": output})


def write_transcript(path: Path, megabytes: int, cwd: Path) -> None:
    generator = Generator(cwd)
    with path.open("wb") as file:
        while file.tell() < megabytes * 1_000_000:
            file.writelines(json.dumps(record).encode() + b"\n" for record in generator.exchange())


def measure(megabytes: int) -> tuple[float, float, float, int]:
    """Peak megabytes, seconds on the clock and on the processor, and the turns read."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        workspace, transcript, report = folder / "project", folder / "session.jsonl", folder / "report.json"
        workspace.mkdir()
        (workspace / "README.md").write_text("A project.\n", encoding="utf-8")
        write_transcript(transcript, megabytes, workspace)
        command = [str(Path(sys.executable).with_name("recover")), "triage", str(transcript), "--json"]
        start = time.perf_counter()
        with report.open("wb") as output:
            child = subprocess.Popen(command, stdout=output, env=os.environ | {"RECOVER_HOME": str(folder / "store")})
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(f"recover triage failed on {megabytes} MB.")
        turns = json.loads(report.read_bytes())["sessions"][0]["session"]["turns"]
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return peak, seconds, usage.ru_utime + usage.ru_stime, turns


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[100, 1000], metavar="MEGABYTES")
    sizes = parser.parse_args().sizes
    peaks, times = [], []
    for size in sizes:
        peak, seconds, processor, turns = measure(size)
        print(
            f"{size:>5} MB  {turns:>7} turns  peak {peak:.0f} MB  {seconds:.1f} s ({processor:.1f} s CPU)", flush=True
        )
        peaks.append(peak)
        times.append(processor)
    if len(sizes) > 1:
        print(f"{sizes[-1] / sizes[0]:.0f} times the size took {times[-1] / times[0]:.1f} times the CPU time")
    print(f"Peak memory is {'within' if max(peaks) <= TARGET_MB else 'over'} the target of {TARGET_MB} MB")
    return int(max(peaks) > TARGET_MB)


if __name__ == "__main__":
    sys.exit(main())
