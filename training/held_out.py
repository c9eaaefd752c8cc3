"""Score the offline extractor on each evaluation case with weights that never saw that case's repository.

usage: python -m training.held_out ARCHIVE CASES WORKSPACES OUT; then score.py --outputs OUT
"""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import orjson

from extractors import offline
from extractors.offline.learned import Weights, shipped
from recovery.operations import opening
from recovery.stages.check import check_against
from recovery.stages.inspect import with_extraction
from recovery.workspace.folder import Workspace
from training.corpus import Labelled, load
from training.fit import fit


@cache
def _corpus(archive: Path) -> list[Labelled]:
    return list(load(archive))


def _fit_without(archive: Path, path: Path) -> None:
    path.write_bytes(orjson.dumps(fit([session for session in _corpus(archive) if session.repository != path.stem])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("archive", "cases", "workspaces", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    folder = arguments.out / "weights"
    folder.mkdir(parents=True, exist_ok=True)
    paths = {each.name: folder / f"{each.name}.json" for each in arguments.archive.iterdir()}
    unfitted = [path for path in paths.values() if not path.exists()]
    with ProcessPoolExecutor(arguments.jobs, get_context("spawn")) as pool:
        list(pool.map(_fit_without, [arguments.archive] * len(unfitted), unfitted))
    for case in sorted(arguments.cases.iterdir()):
        source = json.loads((case / "source.json").read_text(encoding="utf-8"))
        path = paths.get(source["repo"].replace("/", "+"))
        weights = Weights.parse(path.read_bytes()) if path else shipped()  # not in the archive, so never seen
        record = opening.open_file(case / source["transcript"], None).record
        record = with_extraction(record, offline.extract(record.turns, weights))
        report = check_against(record, Workspace(arguments.workspaces / case.name)).record.report
        (arguments.out / f"{case.name}.json").write_text(report.model_dump_json(), encoding="utf-8")


if __name__ == "__main__":
    main()
