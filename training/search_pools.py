"""Ask each question of a real store, and keep the candidates that search would have to rank."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jsonlines

from extractors import offline
from extractors.offline.learned import Weights
from recovery.core.errors import TranscriptError
from recovery.memory import write
from recovery.operations import opening
from recovery.search.candidates import Candidate, look_up
from recovery.search.index.updating import current_index
from recovery.stages.inspect import with_extraction
from training.corpus import LABELS, line_text

QUESTIONS = Path(__file__).with_name("questions.jsonl")
LIMIT = 5


class Pool(NamedTuple):
    query: str
    repository: str
    session: str  # the one that holds the answer
    label: dict[str, Any]
    candidates: list[Candidate]


def labelled_transcripts() -> list[str]:
    with jsonlines.open(LABELS) as rows:
        return [row["transcript"] for row in rows]


def pools_of_store(archive: Path, weights: Path, names: list[str]) -> list[Pool]:
    """Run it in a process of its own: it points RECOVER_HOME at a new store of these transcripts."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["RECOVER_HOME"] = home
        sessions = dict(_stored(archive, weights, names))
        table, notes = current_index()
        if notes:
            raise SystemExit(" ".join(notes))
        return [
            Pool(query, Path(name).parent.name, sessions[name], label, look_up(query, table, {}, LIMIT))
            for name, query, label in _questions(archive, set(sessions))
        ]


def _stored(archive: Path, weights: Path, names: list[str]) -> Iterator[tuple[str, str]]:
    # The shipped extractor has seen these labels, so its items would look better here than they are.
    unseen = {path.stem: Weights.parse(path.read_bytes()) for path in weights.glob("*.json")}
    for name in names:
        try:
            record = opening.open_file(archive / name, None).record
        except TranscriptError as error:
            print(f"left out: {error}")
            continue
        extraction = offline.extract(record.turns, unseen[Path(name).parent.name])
        yield name, write.save(with_extraction(record, extraction)).record.id


def _questions(archive: Path, names: set[str]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    with jsonlines.open(LABELS) as rows:
        labels = {row["transcript"]: row["items"] for row in rows}
    with jsonlines.open(QUESTIONS) as rows:
        for row in rows:
            if (name := row["transcript"]) not in names:
                continue
            lines = (archive / name).read_bytes().split(b"\n")
            for place, query in row["questions"]:
                label = labels[name][place]
                quotes = [{"quote": line_text(lines[line - 1])[start:end]} for line, start, end in label["evidence"]]
                yield name, query, {**label, "evidence": quotes}
