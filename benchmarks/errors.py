"""Score the search for pasted errors on those that recur among one repository's sessions.

python benchmarks/errors.py STORE [--prose] [--print N]

STORE was filled by `recover index`, and its transcripts are still in place. Its records go one by one, oldest first, into
an empty store. Before each goes in, that session's errors are asked, unclipped and as its transcript has them.

The truth uses none of the product's matching. An error's key is the first line of a failed command's whole output that
has one of the forms in KEY_LINE, with folders and numbers masked. It recurs if an earlier session's failure has that
line, and was solved there if the very same command line later exited with 0, with no pipe to hide its status.
`--prose` asks STORE's conversations alone, as search did before it knew commands. `--print` shows N first results.
"""

import argparse
import os
import random
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from recovery import transcripts
from recovery.search.filters import Filters
from recovery.search.query import search
from recovery.search.results import SearchResult
from recovery.search.runs.finding import find_runs
from recovery.store.record_file import read_report
from recovery.transcripts import builder
from recovery.views.terminal.runs import run_lines
from recovery.views.terminal.style import Style

KEY_LINE = re.compile(
    r"(?:error|fatal|panic)(?: TS\d+)?: |--- FAIL: |\(fail\) |\.\w+:\d+:\d+: |not found|no such file|not permitted|denied",
    re.IGNORECASE,
)
NO_KEY = re.compile(r"exited with code|tool_use_error")


def masked(line: str) -> str:
    return " ".join(re.sub(r"\S*/|\b[0-9a-f]{7,}\b|\d+", "", line).split())


def errors_in(transcript: Path) -> Iterator[tuple[list[str], str, bool]]:
    """Each failure's key lines, its whole output, and whether it was solved."""
    with mock.patch.object(builder, "FAILURE_CHARS", sys.maxsize):
        turns = transcripts.read(transcript).turns
    calls = [turn.tool for turn in turns if turn.tool and turn.tool.action == "shell" and not turn.inherited]
    for place, call in enumerate(calls):
        lines = call.output.splitlines() if call.outcome == "failed" else []
        if keys := [line.strip() for line in lines if KEY_LINE.search(line) and not NO_KEY.search(line)]:
            again = any(later.target == call.target and later.outcome == "ok" for later in calls[place + 1 :])
            yield keys, call.output, again and "|" not in call.target


def from_runs(text: str) -> list[SearchResult]:
    return [found.result for found in find_runs(text, {}, 5) if found.leads]


def from_prose(text: str, until: str, earlier: set[str]) -> list[SearchResult]:
    with mock.patch.object(sys.modules[search.__module__], "find_runs", return_value=[]):
        results = search(text[:4000], Filters(until=until or None), limit=30, literally=True).results
    return [result for result in results if result.session in earlier]


def measure(store: Path, home: Path, prose: bool) -> tuple[dict[str, Counter[str]], list[tuple[str, SearchResult]]]:
    os.environ["RECOVER_HOME"] = str(store if prose else home)
    (home / "records").mkdir()
    sessions = {path: read_report(path).session for path in (store / "records").glob("*.jsonl")}
    met: dict[str, dict[str, bool]] = defaultdict(dict)  # by masked line, the sessions and whether they solved it
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    firsts, earlier = [], set[str]()
    for path, session in sorted(sessions.items(), key=lambda each: (each[1].started, each[1].id)):
        errors = list(errors_in(Path(session.transcript)))
        for key, (line, whole) in {masked(keys[0]): (keys[0], whole) for keys, whole, _ in errors}.items():
            truth = met[key]
            for form, text in (("line", line), ("whole output", whole)):
                results = from_prose(text, session.ended, earlier) if prose else from_runs(text)
                found, tally = [result.session for result in results[:3]], tallies[form]
                if not truth:
                    tally["new"] += 1
                    tally["new, and not called the same"] += all(it.run and it.run.similar for it in results)
                    continue
                tally["recurring"] += 1
                tally["recurring, first"] += bool(truth.keys() & found[:1])
                tally["recurring, in three"] += bool(truth.keys() & found)
                if any(truth.values()):
                    tally["solved"] += 1
                    tally["solved, in three"] += any(truth.get(each) for each in found)
                    top = results[0].run if results and found[0] in truth else None
                    tally["solved, first shows it passing"] += bool(top and top.passed)
                firsts += [(line, result) for result in results[:1] if form == "whole output"]
        for keys, _, solved in errors:
            for key in map(masked, keys):
                met[key][session.id] = solved or met[key].get(session.id, False)
        shutil.copy(path, home / "records")
        earlier.add(session.id)
    return tallies, firsts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("--prose", action="store_true")
    parser.add_argument("--print", type=int, default=0, dest="shown")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        tallies, firsts = measure(given.store, Path(home), given.prose)
    for line, result in random.Random(0).sample(firsts, min(given.shown, len(firsts))):
        print(f"? {line[:200]}", *run_lines(result, Style()), "", sep="\n")
    for form, tally in tallies.items():
        print(f"{form}: {dict(sorted(tally.items()))}")


if __name__ == "__main__":
    main()
