"""Fuzz the readers, the redactor, the archive import or the offline stages, with caps that catch quadratic work.

    python benchmarks/fuzz.py readers|redactor|import|stages FOLDER [--seconds 600] [--seed 0]

Each input is a mutated sample. One in four has a fragment repeated for 100 kB, which takes linear code a second at most
and quadratic code many. The first input to fail at each place in the code is saved in FOLDER. POSIX only.
"""

import argparse
import io
import json
import os
import random
import re
import resource
import signal
import sys
import time
import traceback
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from recovery import Options, pipeline
from recovery.core.errors import ArchiveError, TranscriptError
from recovery.core.redaction import redact
from recovery.operations.transfer import import_archives
from recovery.stages.read import open_session
from recovery.transcripts import read_all
from recovery.transcripts.ending import judge_ending

ROOT = Path(__file__).parent.parent
RUN_BYTES = 100_000
CPU_SECONDS = 3.0  # for one input
MEMORY_BYTES = 1 << 30

_FRAGMENTS = [
    *"\n \t\r\0\\\"'`*#<>[]{}()-_=:/.,;$@&|aA0é",
    "\r\n",
    "a ",
    "a-",
    "a.",
    "a/",
    "a=",
    " \n",
    "```\n",
    '{"a":',
]
_VALUES: list[Any] = [
    None,
    True,
    -1,
    10**30,
    1e308,
    "",
    "\ud800",
    "9999-12-31T23:59:59-23:59",
    "../x",
    [],
    {},
    [[]],
    [{}],
]
_TOKEN = re.compile(r"\w+|\W")


class TooSlowError(BaseException):
    """No handler in the product may swallow it."""


def mutated_text(rng: random.Random, text: str, run: bool) -> str:
    start = rng.choice([0, len(text), rng.randint(0, len(text)), rng.randint(0, len(text))])
    piece = "".join(_TOKEN.findall(text[start : start + 200])[: rng.choice([1, 2, 3, 5, 8, 30])])
    fragment = rng.choice([piece or "\n", rng.choice(_FRAGMENTS)])
    if run:
        return text[:start] + fragment * (RUN_BYTES // len(fragment)) + rng.choice([text[start:], "", "!"])
    other = rng.randint(0, len(text))
    return text[:start] + rng.choice([fragment + text[start:], text[start + len(piece) :], text[other:], ""])


def mutated_value(rng: random.Random, value: Any, run: bool) -> Any:
    if isinstance(value, dict | list) and value and rng.random() < 0.9:
        keys = list(value) if isinstance(value, dict) else range(len(value))
        key = rng.choices(keys, [len(str(value[key])) ** 0.5 + 1 for key in keys])[0]
        value[key] = mutated_value(rng, value[key], run)
        return value
    if isinstance(value, str) and (run or rng.random() < 0.5):
        return mutated_text(rng, value, run)
    if isinstance(value, list) and run:
        return value * (RUN_BYTES // len(str(value)))
    return rng.choice([*_VALUES, [value], {"text": value}])


def mutated_file(rng: random.Random, content: bytes, run: bool) -> bytes:
    """Mostly still valid JSON, if it was, so that the change gets past the parser."""
    text = content.decode(errors="surrogateescape")
    if rng.random() < 0.7:
        with suppress(ValueError, RecursionError):
            return json.dumps(
                mutated_value(rng, json.loads(text), run), indent=1 if "\n" in text.strip() else None
            ).encode()
        lines = text.split("\n")
        at = rng.randrange(len(lines))
        if run and rng.random() < 0.2:
            lines[at:at] = [lines[at]] * (RUN_BYTES // (len(lines[at]) + 1))
        else:
            try:
                lines[at] = json.dumps(mutated_value(rng, json.loads(lines[at]), run))
            except (ValueError, RecursionError):
                lines[at] = mutated_text(rng, lines[at], run)
        text = "\n".join(lines)
    else:
        text = mutated_text(rng, text, run)
    return text.encode(errors="surrogateescape")


@cache
def seeds(*patterns: str) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern)) if path.is_file()]


def transcript(rng: random.Random, number: int, run: bool) -> bytes:
    samples = seeds("samples/formats/**/*", "samples/advisory/*.jsonl")
    content = samples[number % len(samples)]
    for _ in range(rng.randint(0 if run else 1, 2)):
        content = mutated_file(rng, content, False)
    return mutated_file(rng, content, True) if run else content


def secret(rng: random.Random, number: int, run: bool) -> bytes:
    templates = rng.choice(seeds("tests/core/redaction/*.txt")).decode().splitlines()
    text = rng.choice("\n ;").join(rng.choices(templates, k=rng.randint(1, 3)))
    text = re.sub(r"«\w(\d*)»", lambda slot: "".join(rng.choices("abcdefXYZ0123456789", k=int(slot[1] or 8))), text)
    return mutated_text(rng, re.sub("[⟦⟧]", "", text).replace("\\n", "\n"), run).encode()


def archive(rng: random.Random, number: int, run: bool) -> bytes:
    original = rng.choice(seeds("tests/fixtures/*/export.zip"))
    if not run and rng.random() < 0.3:
        damaged = bytearray(original)
        for _ in range(rng.randint(1, 3)):  # the ZIP's own directory is at its end
            damaged[-rng.randint(1, rng.choice([400, len(damaged)]))] = rng.randrange(256)
        return bytes(damaged)
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(original)) as old, zipfile.ZipFile(packed, "w") as new:
        chosen = rng.choice(old.namelist())
        for name in old.namelist():
            new.writestr(name, mutated_file(rng, old.read(name), run) if name == chosen else old.read(name))
    return packed.getvalue()


def check_readers(path: Path) -> None:
    with suppress(TranscriptError):
        for session in read_all(path):
            judge_ending(session)
            for turn in session.turns:
                assert turn.line >= 1
                turn.text.encode()


def check_stages(path: Path) -> None:
    with suppress(TranscriptError):
        for session in read_all(path):
            for name in "AGENTS.md", "notes.py":
                path.with_name(name).write_text("\n".join(turn.text for turn in session.turns), encoding="utf-8")
            pipeline.triage(open_session(session), Options(workspace=path.parent)).model_dump_json()


def check_redactor(path: Path) -> None:
    text = path.read_bytes().decode()
    redacted = redact(text)
    assert redacted.count("\n") == text.count("\n")
    assert redacted == text or redact(redacted) == redacted


def check_import(path: Path) -> None:
    with suppress(ArchiveError):
        import_archives([path], forget_projects=True)


TARGETS: dict[str, tuple[Callable[[random.Random, int, bool], bytes], Callable[[Path], None]]] = {
    "readers": (transcript, check_readers),
    "stages": (transcript, check_stages),
    "redactor": (secret, check_redactor),
    "import": (archive, check_import),
}


def failure(check: Callable[[Path], None], content: bytes) -> str:
    """What went wrong and where, if anything did."""
    with TemporaryDirectory() as folder:
        os.environ["RECOVER_HOME"] = f"{folder}/store"
        path = Path(folder) / "input"
        path.write_bytes(content)
        try:
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
            check(path)
        except (Exception, TooSlowError) as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if re.search(r"/(recovery|extractors)/", frame.filename)] or frames
            return f"{type(error).__name__}-{Path(ours[-1].filename).stem}-{ours[-1].lineno}"
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return ""


def too_slow(*_: object) -> None:
    raise TooSlowError


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    make, check = TARGETS[options.target]
    signal.signal(signal.SIGPROF, too_slow)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    found: set[str] = set()
    number, start = 0, time.monotonic()
    while time.monotonic() - start < options.seconds:
        rng = random.Random(f"{options.seed} {number}")
        content = make(rng, number, rng.random() < 0.25)
        if (problem := failure(check, content)) and problem not in found:
            found.add(problem)
            (options.folder / problem).write_bytes(content)
            print(f"input {number}: {problem}", flush=True)
        number += 1
    spent = f"{time.monotonic() - start:.0f} s ({time.process_time():.0f} s of processor time)"
    print(f"{options.target}: {number} inputs in {spent}, {len(found)} findings")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
