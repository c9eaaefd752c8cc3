"""Ask a store of the labelled cases questions in other words than their answers, and questions that it cannot answer.

python benchmarks/meaning.py EVAL_FOLDER STORE

STORE is a RECOVER_HOME in which the cases were indexed or read. The questions in meaning.tsv are model-written, and no
weight or cut-off was fitted on them. One that names a label shares no content word with its statement and reason.
"""

import argparse
import csv
import importlib
import os
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median
from typing import Any

import recovery
from extractors.terms import terms

QUESTIONS = Path(__file__).with_suffix(".tsv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("eval", type=Path)
    parser.add_argument("store")
    arguments = parser.parse_args()
    os.environ["RECOVER_HOME"] = arguments.store
    sys.path.insert(0, str(arguments.eval))
    score: Any = importlib.import_module("score")
    cases = {path.parent.name: score.Case(path.parent) for path in sorted(arguments.eval.glob("cases/*/labels.json"))}
    marks, seconds = defaultdict[str, list[bool]](list), []

    def ask(kind: str, question: str, case: Any = None, label: Any = None) -> None:
        start = time.process_time()
        found = recovery.search(question, limit=5)
        seconds.append(time.process_time() - start)
        if case:
            own = [each for each in found.results if Path(each.transcript).resolve() == case.transcript]
            answered = any(score.likeness(each.model_dump(), label) >= 1 for each in own)
            marks[f"{kind}: answer in five"].append(answered)
            marks[f"{kind}: right session first"].append(bool(own) and own[0] is found.results[0])
        marks[f"{kind}: weak"].append(getattr(found, "weak", False))
        marks[f"{kind}: nothing"].append(not found.results)

    for case in cases.values():
        for label in case.labels["items"]:
            if label["importance"] == "core":
                ask("The labels' own", label["query"], case, label)
    with QUESTIONS.open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if not (case := cases.get(row["case"])):
                ask("Unrelated", row["question"])
                continue
            label = next(each for each in case.labels["items"] if each["id"] == row["label"])
            if shared := terms(row["question"]) & terms(f"{label['statement']} {label['why']}"):
                raise SystemExit(f"{row['question']!r} shares {sorted(shared)} with its label.")
            ask("No shared word", row["question"], case, label)
    for name, each in marks.items():
        print(f"{name:40} {mean(each):.2f}  ({sum(each)} of {len(each)})")
    print(f"A warm search takes {median(seconds) * 1000:.0f} ms of processor time")


if __name__ == "__main__":
    main()
