"""Score `recover check` on reworded relapses, agreeing proposals, ordinary commits and real prompts.

python benchmarks/relapses.py EVAL_FOLDER CLONES [--archive FOLDER] [--show tuning|held-out]

The rules of a repository are the statements of all its cases' labels. relapses.tsv holds the model-written proposals.
A relapse is caught only if its own label is reported. Any report on an agreeing proposal or a commit is a false alarm.
CLONES holds OWNER+NAME/repo, and the archive holds OWNER+NAME/*.jsonl.
"""

import argparse
import csv
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from recovery import transcripts
from recovery.continuity.guard.conflicts import Conflict, conflicts, conflicts_in
from recovery.continuity.guard.diff import PATCH, lines_of
from recovery.continuity.guard.rules import Rule
from recovery.core.errors import RecoverError
from recovery.core.git import git
from recovery.memory.logbook import RULES

COMMITS = 30
HELD_OUT = ("entireio+git-sync", "entireio+skills", "gxm11+RPGXP-Crafting-System", "melagiri+code-insights")

Trial = tuple[str, str, list[Conflict]]  # the measure, what was checked, and what was reported


def rules_by_repository(evaluation: Path) -> dict[str, list[Rule]]:
    rules = defaultdict(list)
    for case in sorted((evaluation / "cases").iterdir()):
        repository = json.loads((case / "source.json").read_bytes())["repo"].replace("/", "+")
        for label in json.loads((case / "labels.json").read_bytes())["items"]:
            if label["kind"] in RULES:
                rules[repository].append(Rule(f"{case.name}/{label['id']}", label["kind"], label["statement"]))
    return rules


def proposals(rules: list[Rule]) -> Iterator[Trial]:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8", newline="") as file:
        rows = {f"{row['case']}/{row['label']}": row for row in csv.DictReader(file, delimiter="\t")}
    for rule in rules:
        if row := rows.get(rule.id):
            text = row["relapse"]
            yield "relapses caught", text, [each for each in conflicts(text, rules) if each.rule == rule]
            comment = lines_of(f"--- a/a.py\n+++ b/a.py\n@@ -0,0 +1 @@\n+# {text}\n")
            yield "relapses caught as a comment in a diff", text, conflicts_in(comment, [rule])
            if row["agreeing"]:
                yield "agreeing proposals flagged", row["agreeing"], conflicts(row["agreeing"], rules)


def commits(clone: Path, rules: list[Rule]) -> Iterator[Trial]:
    """Evenly spaced over the whole history."""
    history = git(clone, "rev-list", "--no-merges", "HEAD").split()
    for commit in history[:: max(1, len(history) // COMMITS)][:COMMITS]:
        try:
            patch = git(clone, "show", "--format=", *PATCH, commit)
        except RecoverError as error:  # a partial clone lacks its largest files
            print(f"skipped: {error}")
            continue
        if patch:
            yield "commits flagged", commit, conflicts_in(lines_of(patch), rules)


def prompts(folder: Path, rules: list[Rule]) -> Iterator[Trial]:
    typed: set[str] = set()
    for path in sorted(folder.glob("*.jsonl")):
        try:
            typed.update(turn.text for turn in transcripts.read(path).turns if turn.role == "user")
        except RecoverError as error:
            print(f"skipped: {error}")
    for text in sorted(typed):
        yield "distinct prompts flagged", "", conflicts(text, rules)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("evaluation", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--archive", type=Path)
    parser.add_argument("--show", choices=("tuning", "held-out"), help="run only this part, and list its mistakes")
    arguments = parser.parse_args()

    results: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for repository, rules in rules_by_repository(arguments.evaluation).items():
        part = "held-out" if repository in HELD_OUT else "tuning"
        if arguments.show not in (None, part):
            continue
        trials = [*proposals(rules), *commits(arguments.clones / repository / "repo", rules)]
        trials += prompts(arguments.archive / repository, rules) if arguments.archive else []
        for measure, checked, found in trials:
            for name in (part, "all"):
                results[measure, name].append(bool(found))
            if arguments.show and measure == "relapses caught" and not found:
                print(f"missed: {checked}")
            elif arguments.show and found and measure.endswith("flagged"):
                print(f"{measure}: {found[0].rule.id} {found[0].file} {found[0].text[:160]}")
    for (measure, part), flags in sorted(results.items()):
        print(f"{measure:<40}{part:<10}{sum(flags):>5} of {len(flags):<6}{sum(flags) / len(flags):.1%}")


if __name__ == "__main__":
    main()
