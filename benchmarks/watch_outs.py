"""Score "what should I watch out for here?" on the labelled cases, beside a plain search for the same words.

python benchmarks/watch_outs.py EVAL_FOLDER WORKSPACES [--store FOLDER]

A question is a label and one file that it bears on, given as with `--file`. It is answered if
one of the first five results matches the label, by the scorer's rule. The file comes from the label, or from the raw
transcript, and never from the database. `--store` starts from a copy of those records, so that there is more to rule out.
"""

import argparse
import importlib
import json
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import recovery
from recovery.memory.projects.identity import project_key
from recovery.memory.standing import standing
from recovery.search.filters import Filters
from recovery.search.query import search
from recovery.workspace.folder import Workspace

QUESTION = "what should I watch out for here?"
FIRST = 5
_EDIT = re.compile(
    r'"name": ?"(?:Edit|Write|MultiEdit)".*?"file_path": ?"([^"]+)"|\*\*\* (?:Update|Add) File: ([^\\"]+)'
)


def files_for(label: dict[str, Any], edits: list[tuple[int, str]], workspace: Workspace) -> Iterator[tuple[str, str]]:
    if named := workspace.resolve(re.findall(r"[\w./-]+\.\w+", label["where"])):
        yield "the file that the label cites", named[0]
    if edits:
        line = label["evidence"][0]["line"]
        yield "the nearest edit", min(edits, key=lambda edit: abs(edit[0] - line))[1]


def edits_in(transcript: Path, workspace: Workspace) -> list[tuple[int, str]]:
    lines = transcript.read_text(encoding="utf-8", errors="replace").split("\n")
    found = ((number, match[1] or match[2]) for number, line in enumerate(lines, 1) if (match := _EDIT.search(line)))
    return [(number, file) for number, path in found for file in workspace.resolve([path])[:1]]


def measure(evaluation: Path, workspaces: Path) -> dict[str, Counter[str]]:
    sys.path.insert(0, str(evaluation))
    likeness = importlib.import_module("score").likeness
    cases = {case: next(case.glob("transcript.*")) for case in sorted((evaluation / "cases").iterdir())}
    for case, transcript in cases.items():
        recovery.recover(transcript, recovery.Options(workspace=workspaces / case.name))

    tallies: dict[str, Counter[str]] = {}
    for case, transcript in cases.items():
        workspace = Workspace(workspaces / case.name)
        project, edits = project_key(workspace.root), edits_in(transcript, workspace)
        plain = search(QUESTION, Filters(project=workspace.root), limit=FIRST, literally=True).results
        for label in json.loads((case / "labels.json").read_bytes())["items"]:
            memory = standing(project)
            extracted = any(likeness(item, label) >= 1 for item in [*memory.every_point(), *memory.every_excerpt()])
            for truth, file in files_for(label, edits, workspace):
                tally = tallies.setdefault(truth, Counter())
                tally.update(questions=1, extracted=extracted)
                answers = {
                    "here": search(QUESTION, Filters(project=workspace.root, file=file), limit=FIRST).results,
                    "plain": plain,
                    "plain_with_path": search(
                        f"{QUESTION} {file}", Filters(project=workspace.root), limit=FIRST
                    ).results,
                }
                for way, results in answers.items():
                    tally[way] += any(likeness(result.model_dump(), label) >= 1 for result in results)
    return tallies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("evaluation", type=Path)
    parser.add_argument("workspaces", type=Path)
    parser.add_argument("--store", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["RECOVER_HOME"] = home
        if arguments.store:
            shutil.copytree(arguments.store / "records", Path(home, "records"))
        print(json.dumps(measure(arguments.evaluation, arguments.workspaces), indent=2))


if __name__ == "__main__":
    main()
