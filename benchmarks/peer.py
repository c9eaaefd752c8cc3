"""Compare recover with MemPalace in one run: search quality, ingest rate, warm search and cold search.

python -m venv peer-venv && peer-venv/bin/pip install mempalace==3.11.0 'tokenizers<1'
python benchmarks/peer.py peer-venv/bin/python CASES WORK

CASES holds the model-labelled cases, and has the scorer, score.py, beside it. Both tools get copies of the
transcripts alone, with no workspace and no language model. Their stores and the peer's HOME go in WORK.
Exits 1 if a target is missed.
"""

import argparse
import importlib
import json
import os
import re
import shutil
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from large_store import fill
from peer_tools import MemPalace, Recover

from recovery.search.embedding import load_embedder

STRATEGIES = ("vector", "union")
QUALITY_TARGETS = {"search_answer_at_5": 0.80, "search_session_at_1": 0.90}
INGEST_TARGET = 50
WARM_TARGET = 0.25
_WORD_START = re.compile(r"\b\w|[^\x00-\x7f]")

Json = dict[str, Any]


@dataclass(frozen=True)
class Question:
    file: str
    label: Json


def copy_name(case: Any) -> str:
    return f"{case.folder.name}{case.transcript.suffix}"


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def row(name: str, *cells: str) -> None:
    print(f"  {name:44}" + "".join(f"{cell:>21}" for cell in cells), flush=True)


def target(what: str, met: bool) -> bool:
    print(f"  {'met' if met else 'MISSED'}: {what}", flush=True)
    return met


def compare_ingest(ours: Recover, peer: MemPalace, transcripts: Path, unparsed: dict[str, str], reuse: bool) -> bool:
    files = sorted(transcripts.iterdir())
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    print(f"\nIngest of {len(files)} files, {megabytes:.1f} MB", flush=True)
    mining = peer.mine(transcripts, reuse)
    indexing = ours.cli("index", *files, "--json")
    row("", "wall", "CPU", "MB/s")
    for name, cost in (("recover", indexing), ("MemPalace", mining)):
        row(name, f"{cost.wall:.1f} s", f"{cost.cpu:.1f} s", f"{megabytes / cost.wall:.3f}")
    if reuse:
        print(f"  REUSED: MemPalace's palace and these times of its mining are from {mining.when}, not from this run.")
    chunks = peer.probe("chunks_of_peer", palace=peer.palace)
    print(f"  MemPalace holds {sum(chunks.values()):,} chunks of {len(chunks)} files.")
    if raw := sum(chunks.get(name, 0) for name in unparsed):
        print(f"  {raw:,} of them are the raw text of files that it cannot parse, which lowers its rate.")
    for problem in json.loads(indexing.output)["problems"]:
        print(f"  recover left out {Path(problem['path']).name}: {problem['reason']}")
    ratio = mining.wall / indexing.wall
    by_cpu = f" ({mining.cpu / indexing.cpu:.1f}x by CPU time)" if indexing.cpu else ""
    return target(f"{ratio:.1f}x the peer's rate{by_cpu}; target {INGEST_TARGET}x", ratio >= INGEST_TARGET)


def candidates(hit: Json, width: int) -> Iterator[Json]:
    """The scorer reads only the start of a quote, so a chunk of the peer's is tried from each of its words."""
    if "text" not in hit:
        yield hit
        return
    for start in [0, *(match.start() for match in _WORD_START.finditer(hit["text"], 1))]:
        window = hit["text"][start : start + width]
        yield {"statement": window, "evidence": [{"quote": window}]}


def judge(scorer: ModuleType, question: Question, hits: list[Json]) -> dict[str, bool]:
    """The rule of the scorer's `score_search`."""
    own = [hit for hit in hits if Path(hit["transcript"]).name == question.file]
    tried = (each for hit in own for each in candidates(hit, scorer.QUOTE_CHARS))
    return {
        "search_answer_at_5": any(scorer.likeness(each, question.label) >= 1 for each in tried),
        "search_session_at_1": bool(own) and own[0] is hits[0],
    }


def compare_quality(
    scorer: ModuleType, questions: list[Question], answers: dict[str, list[Json]], unparsed: dict[str, str]
) -> bool:
    judged = {
        name: [(question, judge(scorer, question, its["hits"])) for question, its in zip(questions, given, strict=True)]
        for name, given in answers.items()
    }
    groups: dict[str, Callable[[Question], bool]] = {
        "All cases": lambda _: True,
        "Cases that MemPalace parses (same stores)": lambda question: question.file not in unparsed,
    }
    for title, belongs in groups.items():
        if not (asked := sum(map(belongs, questions))):
            continue
        row(title, *answers)
        for figure in QUALITY_TARGETS:
            hits = [sum(marks[figure] for question, marks in its if belongs(question)) for its in judged.values()]
            row(f"  {figure}", *(f"{count / asked:.2f} ({count}/{asked})" for count in hits))
    met = []
    for figure, floor in QUALITY_TARGETS.items():
        rate = statistics.mean(marks[figure] for _, marks in judged["recover"])
        met.append(target(f"{figure} {rate:.3f} on all cases; target {floor:.2f}", rate >= floor))
    return all(met)


def list_unparsed(cases: list[Any], unparsed: dict[str, str]) -> None:
    fates = defaultdict(list)
    for case in cases:
        fates[case.source["format"]].append(unparsed.get(copy_name(case)))
    for name, its in sorted(fates.items()):
        for fate in sorted(set(filter(None, its))):
            print(f"  MemPalace cannot parse {its.count(fate)} of {len(its)} {name} cases: {fate}")


def medians(title: str, timings: dict[str, list[Json]]) -> dict[str, float]:
    """Print the medians, and return those of the wall time."""
    print(f"\n{title}")
    row("", "wall", "CPU")
    walls = {}
    for name, its in timings.items():
        walls[name], cpu = (statistics.median(each[clock] for each in its) for clock in ("wall", "cpu"))
        row(name, f"{walls[name] * 1000:,.0f} ms", f"{cpu * 1000:,.0f} ms")
    return walls


def compare_warm(ours: Recover, large: Recover, rows: int, queries: list[str], answers: dict[str, list[Json]]) -> bool:
    held, sessions = fill(ours.home, large.home, rows)
    name = f"recover, {held:,} rows in {sessions:,} sessions"
    timings = {f"{tool}, the cases": given for tool, given in answers.items()} | {name: large.ask(queries)}
    walls = medians(f"Warm search, median of {len(queries)} queries", timings)
    print("  The large store is synthetic: copies of the cases' sessions, with noise added to their vectors.")
    ratio = walls[name] / min(wall for tool, wall in walls.items() if tool.startswith("MemPalace"))
    return target(f"{ratio:.2f} of the time of the peer's faster strategy; target {WARM_TARGET}", ratio <= WARM_TARGET)


def compare_cold(ours: Recover, peer: MemPalace, queries: list[str]) -> bool:
    # In turn, so that other load falls on both alike. The first round only warms the disk cache.
    rounds = [
        (ours.cli("search", query, "--all", "--limit", 5), peer.cli("search", query, "--results", 5))
        for query in [queries[0], *queries]
    ][1:]
    timings = {name: [vars(runs[side]) for runs in rounds] for side, name in enumerate(("recover", "MemPalace"))}
    walls = medians(f"Cold command-line search of the cases, median of {len(rounds)}", timings)
    ratio = walls["recover"] / walls["MemPalace"]
    return target(f"{ratio:.2f} of the peer's time; target under 1", ratio < 1)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", type=Path, help="a Python that has mempalace installed")
    parser.add_argument("cases", type=Path)
    parser.add_argument("work", type=Path, help="a folder for this benchmark alone")
    parser.add_argument("--reuse-palace", action="store_true", help="keep the last run's palace and its mining time")
    parser.add_argument("--only", default="", help="a regex on the cases' names")
    parser.add_argument("--rows", type=int, default=100_000, help="in the large store")
    parser.add_argument("--rounds", type=int, default=9, help="of cold search")
    arguments = parser.parse_args()
    if not arguments.python.is_file():
        parser.error(f"{arguments.python} is not a file")
    if not (arguments.cases.resolve().parent / "score.py").is_file():
        parser.error(f"there is no score.py beside {arguments.cases}")
    if min(arguments.rows, arguments.rounds) < 1:
        parser.error("--rows and --rounds must be at least 1")
    if any(arguments.work.glob("*")) and not (arguments.work / "peer-home").is_dir():
        parser.error(f"{arguments.work} holds other files; name a new folder")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    sys.path.append(str(arguments.cases.resolve().parent))
    scorer = importlib.import_module("score")
    folders = sorted(path.parent for path in arguments.cases.glob("*/labels.json"))
    cases = [scorer.Case(folder) for folder in folders if re.search(arguments.only, folder.name)]
    questions = [
        Question(copy_name(case), label)
        for case in cases
        for label in case.labels["items"]
        if label["importance"] == "core"
    ]
    if not (queries := [question.label["query"] for question in questions]):
        sys.exit("No case has a question to ask. Check CASES and --only.")
    embedder, notes = load_embedder()  # so that no download is timed
    if not embedder:
        sys.exit(" ".join(notes))

    work = arguments.work.resolve()
    peer = MemPalace(arguments.python.absolute(), work)  # resolving the link would leave the venv
    (work / "peer-home").mkdir(parents=True, exist_ok=True)
    ours, large = Recover(emptied(work / "store")), Recover(emptied(work / "large-store"))
    transcripts = emptied(work / "transcripts")
    for case in cases:
        shutil.copyfile(case.transcript, transcripts / copy_name(case))
    print(f"recover beside MemPalace {peer.probe('prepare_peer')}, on {os.cpu_count()} cores")

    unparsed = peer.probe("unparsed_by_peer", folder=transcripts)
    met = [compare_ingest(ours, peer, transcripts, unparsed, arguments.reuse_palace)]
    print(f"\nSearch quality on model-labelled cases; a chunk counts by its best {scorer.QUOTE_CHARS} characters")
    list_unparsed(cases, unparsed)
    answers = {"recover": ours.ask(queries)}
    for name in STRATEGIES:
        answers[f"MemPalace {name}"] = peer.probe("ask_peer", queries=queries, palace=peer.palace, strategy=name)
    met.append(compare_quality(scorer, questions, answers, unparsed))
    met.append(compare_warm(ours, large, arguments.rows, queries, answers))
    spread = queries[:: max(len(queries) // arguments.rounds, 1)][: arguments.rounds]
    met.append(compare_cold(ours, peer, spread))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
