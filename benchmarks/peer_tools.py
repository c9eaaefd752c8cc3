"""The two tools that peer.py compares, each driven as its users drive it and confined to the work folder."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

PROBE = Path(__file__).with_name("peer_probe.py")


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float  # of the command and its children; Windows reports none
    output: str


def run(command: list[object], environment: dict[str, str], given: str = "") -> Run:
    words = [str(word) for word in command]
    before, start = os.times(), time.perf_counter()
    done = subprocess.run(words, env={**os.environ, **environment}, input=given, capture_output=True, encoding="utf-8")
    wall, after = time.perf_counter() - start, os.times()
    if done.returncode:
        sys.exit(f"{' '.join(words[:6])} exited {done.returncode}:\n{(done.stderr or done.stdout)[-2000:]}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Run(wall, cpu, done.stdout)


def probe(python: Path, environment: dict[str, str], job: str, **arguments: object) -> Any:
    return json.loads(run([python, PROBE, job], environment, json.dumps(arguments, default=str)).output)


@dataclass(frozen=True)
class Mining:
    wall: float
    cpu: float
    when: str
    sizes: dict[str, int]


@dataclass(frozen=True)
class MemPalace:
    python: Path
    work: Path

    @property
    def palace(self) -> Path:
        return self.work / "palace"

    @property
    def environment(self) -> dict[str, str]:
        home = str(self.work / "peer-home")
        quiet = {"ANONYMIZED_TELEMETRY": "False", "HF_HUB_DISABLE_TELEMETRY": "1"}
        return {"HOME": home, "USERPROFILE": home, "MEMPALACE_EMBEDDING_MODEL": "minilm", "PYTHONUTF8": "1", **quiet}

    def cli(self, *arguments: object) -> Run:
        return run([self.python, "-m", "mempalace", "--palace", self.palace, *arguments], self.environment)

    def probe(self, job: str, **arguments: object) -> Any:
        return probe(self.python, self.environment, job, **arguments)

    def mine(self, transcripts: Path, reuse: bool) -> Mining:
        saved = self.work / "mining.json"
        sizes = {path.name: path.stat().st_size for path in transcripts.iterdir()}
        if reuse:
            mining = Mining(**json.loads(saved.read_text(encoding="utf-8"))) if saved.exists() else None
            if not mining or mining.sizes != sizes:
                sys.exit(f"{self.work} has no finished palace of these cases. Run without --reuse-palace.")
            return mining
        saved.unlink(missing_ok=True)
        shutil.rmtree(self.palace, ignore_errors=True)
        done = self.cli("mine", transcripts, "--mode", "convos", "--wing", "bench")
        (self.work / "mining.log").write_text(done.output, encoding="utf-8")
        mining = Mining(done.wall, done.cpu, f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC", sizes)
        saved.write_text(json.dumps(asdict(mining)), encoding="utf-8")
        return mining


@dataclass(frozen=True)
class Recover:
    home: Path

    @property
    def environment(self) -> dict[str, str]:
        return {"RECOVER_HOME": str(self.home), "PYTHONUTF8": "1"}

    def cli(self, *arguments: object) -> Run:
        return run([sys.executable, "-m", "recovery", *arguments], self.environment)

    def ask(self, queries: list[str]) -> Any:
        return probe(Path(sys.executable), self.environment, "ask_recover", queries=queries)
