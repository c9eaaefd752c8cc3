"""Fit the workspace check. usage: python -m training.workspace ARCHIVE CLONES

workspace_labels.jsonl says, for points of labels.jsonl, whether the session's own commit records them (model-labelled).
Each point at risk gives more examples: written into a doc with its reason it is recorded, and without it is not.
"""

import argparse
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import jsonlines
import numpy as np
import orjson
from sklearn.linear_model import LogisticRegression

from extractors import offline
from extractors.schema import Evidence, Item
from extractors.terms import terms
from recovery import transcripts
from recovery.workspace.check import RECORDED_CHANCE, RecordModel
from recovery.workspace.folder import Workspace
from recovery.workspace.index import NoteIndex
from recovery.workspace.match import Match, Matcher
from recovery.workspace.notes import Note, file_notes
from recovery.workspace.sources import gather
from training.corpus import LABELS, line_text

RECORDS = Path(__file__).with_name("workspace_labels.jsonl")
SHIPPED = Path(__file__).parent.parent / "recovery/workspace/weights.json"
LABEL_WEIGHT = 0.5
ADDED_DOC = "ADDED.md"
# Each group of examples: whether it is recorded, and what one of them weighs.
GROUPS = {
    "recorded": (True, 1.0),
    "at_risk": (False, 1.5),
    "documented": (True, 1.0),
    "missing_reason": (False, 0.4),
    "other_reason": (False, 0.1),
    "copied": (True, 0.1),
    "copied_without_reason": (False, 0.4),
}


class Example(NamedTuple):
    repository: str
    group: str
    extracted: bool  # the offline extractor's item, or else the label itself, which reads like a model's
    matches: list[Match]


def examples(archive: Path, clones: Path) -> Iterator[Example]:
    with jsonlines.open(LABELS) as rows:
        points = {row["transcript"]: row["items"] for row in rows}
    with jsonlines.open(RECORDS) as rows, tempfile.TemporaryDirectory() as scratch:
        for row in rows:
            path = archive / row["transcript"]
            repository = path.parent.name
            workspace = _check_out(clones / repository, row["commit"], Path(scratch, repository))
            turns = transcripts.read(path).turns
            touched = (file for turn in reversed(turns) if turn.tool for file in turn.tool.files)
            notes = gather(workspace, workspace.resolve(touched))
            lines = path.read_bytes().split(b"\n")
            labels = [_item(one, lines) for one in points.get(row["transcript"], [])]
            labels = [label for label in labels if label.statement in row["recorded"]]
            for found in _session(labels, row["recorded"], offline.extract(turns, min_score=0.1).items, notes):
                yield Example(repository, *found)


def _check_out(clone: Path, commit: str, folder: Path) -> Workspace:
    if not folder.exists():
        subprocess.run(["git", "init", "-q", folder], check=True)
        objects = next(place for place in clone.glob("**/objects") if (place / "pack").is_dir())
        (folder / ".git/objects/info/alternates").write_text(f"{objects.resolve()}\n", encoding="utf-8")
    subprocess.run(["git", "-C", folder, "update-ref", "HEAD", commit], check=True)
    subprocess.run(["git", "-C", folder, "reset", "-q", "--hard"], capture_output=True)  # a clone may lack large files
    return Workspace(folder)


def _item(label: dict[str, Any], lines: list[bytes]) -> Item:
    evidence = [Evidence(line=at, quote=line_text(lines[at - 1])[start:end]) for at, start, end in label["evidence"]]
    return Item(**{name: label[name] for name in ("kind", "by", "statement", "why")}, evidence=evidence)


def _same_point(item: Item, label: Item) -> bool:
    quoted = [terms(cited.quote) for cited in label.evidence]
    bears = len(terms(item.statement) & terms(f"{label.statement} {label.why}").union(*quoted)) >= 3
    return bears and any(len(terms(cited.quote) & one) >= 0.7 * len(one) for cited in item.evidence for one in quoted)


def _session(
    labels: list[Item], recorded: dict[str, bool], items: list[Item], notes: list[Note]
) -> Iterator[tuple[str, bool, list[Match]]]:
    index = NoteIndex(notes)
    at_risk = []
    for label in labels:
        item = next((item for item in items if _same_point(item, label)), None)
        for one in filter(None, (item, label)):
            group = "recorded" if recorded[label.statement] else "at_risk"
            yield group, one is item, list(Matcher(one, index).matches())
        if item and not recorded[label.statement]:
            at_risk.append((item, label))
    reasoned = [(item, label) for item, label in at_risk if label.why and item.why and label.kind == "decision"]
    reasons = [label.why for label in labels if label.why]
    docs = {
        "documented": [(item, f"{label.statement} {label.why}") for item, label in at_risk],
        "missing_reason": [(item, label.statement) for item, label in reasoned],
        "other_reason": [
            (item, f"{label.statement} {why}") for item, label in reasoned for why in reasons[:2] if why != label.why
        ],
        "copied": [(item, f"{item.statement}: {item.why}") for item, _ in reasoned],
        "copied_without_reason": [(item, item.statement) for item, _ in reasoned],
    }
    for group, written in docs.items():
        if written:
            index = NoteIndex([*notes, *file_notes(ADDED_DOC, "\n\n".join(text for _, text in written), True)])
            for item, _ in written:
                yield group, True, [m for m in Matcher(item, index).matches() if m.notes[0].source == ADDED_DOC]


def fit(rows: list[Example]) -> RecordModel:
    """An item is labelled, not a passage, so each round learns from the passage that the last round liked best."""
    rows = [row for row in rows if any(match.has_both for match in row.matches)]
    names = list(rows[0].matches[0].measures)
    model = RecordModel(0.0, {"point": 1.0, "reason": 1.0, "everything": 1.0})
    wanted = [GROUPS[row.group][0] for row in rows]
    weights = [GROUPS[row.group][1] * (1 if row.extracted else LABEL_WEIGHT) for row in rows]
    for _ in range(3):
        matrix = np.array([list(max(row.matches, key=model.chance).measures.values()) for row in rows], dtype=float)
        spread = matrix.std(axis=0) + 0.05
        fitted = LogisticRegression(C=0.2, max_iter=1000).fit(matrix / spread, wanted, weights)
        learned = {name: round(float(weight), 3) for name, weight in zip(names, fitted.coef_[0] / spread, strict=True)}
        model = RecordModel(round(float(fitted.intercept_[0]), 3), learned)
    return model


def report(rows: list[Example], cut: float = RECORDED_CHANCE) -> None:
    """The share of each group that is called rightly, leaving one repository out at a time."""
    right = defaultdict(list)
    for repository in sorted({row.repository for row in rows}):
        model = fit([row for row in rows if row.repository != repository])
        for row in rows:
            if row.repository == repository:
                chance = max(map(model.chance, row.matches), default=0.0)
                right[row.group, row.extracted].append((chance >= cut) == GROUPS[row.group][0])
    for (group, extracted), hits in sorted(right.items()):
        print(f"{group:22}{'extracted' if extracted else 'labels':10}{mean(hits):.2f} of {len(hits)}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the workspace check's weights.")
    parser.add_argument("archive", type=Path, help="the folder of transcripts that labels.jsonl names")
    parser.add_argument("clones", type=Path, help="a folder of git directories named OWNER+NAME")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    arguments = parser.parse_args()
    rows = list(examples(arguments.archive, arguments.clones))
    report(rows)
    arguments.out.write_bytes(orjson.dumps(fit(rows), option=orjson.OPT_INDENT_2) + b"\n")


if __name__ == "__main__":
    main()
