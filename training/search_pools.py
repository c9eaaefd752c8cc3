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
from recovery.search.meaning import meaning_of
from recovery.search.ranking import weigh
from recovery.search.terms import Wanted
from recovery.stages.inspect import with_extraction
from training.corpus import LABELS, line_text

QUESTIONS = Path(__file__).with_name("questions.jsonl")
PARAPHRASES = QUESTIONS.with_name("paraphrases.jsonl")
LIMIT = 5
TENTHS = 10


class Pool(NamedTuple):
    query: str
    repository: str
    session: str  # the one that holds the answer
    label: dict[str, Any]
    candidates: list[Candidate]
    wanted: Wanted


def labelled_transcripts() -> list[str]:
    with jsonlines.open(LABELS) as rows:
        return [row["transcript"] for row in rows]


def pools(archive: Path, weights: Path) -> dict[str, list[Pool]]:
    """By the kind of question and the size of the store. It points RECOVER_HOME at a new store of the transcripts."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["RECOVER_HOME"] = home
        return ask_all(archive, dict(_stored(archive, weights, labelled_transcripts())))


def ask_all(archive: Path, sessions: dict[str, str]) -> dict[str, list[Pool]]:
    table, notes = current_index()
    if notes:
        raise SystemExit(" ".join(notes))
    ids = list(sessions.values())
    tenths = {session: ids[place % TENTHS :: TENTHS] for place, session in enumerate(ids)}

    def ask(name: str, query: str, label: dict[str, Any], *, whole: bool) -> Pool:
        among, meaning = {} if whole else {"session": tenths[sessions[name]]}, meaning_of(query)
        candidates = look_up(query, meaning, table, among, LIMIT)
        return Pool(query, Path(name).parent.name, sessions[name], label, candidates, weigh(candidates, query, meaning))

    questions, paraphrases = (list(_questions(archive, set(sessions), path)) for path in (QUESTIONS, PARAPHRASES))
    return {
        f"Questions, {len(ids)} sessions": [ask(*each, whole=True) for each in questions],
        "Every fourth question, a tenth of the sessions": [ask(*each, whole=False) for each in questions[::4]],
        "Paraphrases, a tenth of the sessions": [ask(*each, whole=False) for each in paraphrases],
    }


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


def _questions(archive: Path, names: set[str], path: Path) -> Iterator[tuple[str, str, dict[str, Any]]]:
    with jsonlines.open(LABELS) as rows:
        labels = {row["transcript"]: row["items"] for row in rows}
    with jsonlines.open(path) as rows:
        for row in rows:
            if (name := row["transcript"]) not in names:
                continue
            lines = (archive / name).read_bytes().split(b"\n")
            for place, query in row["questions"]:
                label = labels[name][place]
                quotes = [{"quote": line_text(lines[line - 1])[start:end]} for line, start, end in label["evidence"]]
                yield name, query, {**label, "evidence": quotes}
