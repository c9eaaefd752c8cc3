"""Labelled sessions, with each label tied to the sentences that it quotes."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jsonlines

from extractors.offline.conversation import Conversation
from extractors.offline.sentences import Sentence
from extractors.offline.wording import wording
from extractors.terms import terms
from recovery import transcripts
from recovery.core.errors import TranscriptError

LABELS = Path(__file__).with_name("labels.jsonl")
JUDGMENTS = Path(__file__).with_name("judgments.jsonl")


@dataclass(eq=False)
class Label:
    stored: dict[str, Any]  # in the shape that the scorer takes
    sentences: dict[Sentence, float]  # 1 for the clearest quote, less for the others and for unquoted repeats

    @property
    def core(self) -> bool:
        return bool(self.stored["importance"] == "core")


@dataclass(eq=False)
class Labelled:
    name: str
    repository: str
    conversation: Conversation
    labels: list[Label]
    wordings: list[set[str]]
    owner: dict[Sentence, Label]
    judged: dict[Sentence, tuple[str | None, bool]]  # its kind, if it is a point; whether it is clear alone


def load(archive: Path) -> Iterator[Labelled]:
    with jsonlines.open(JUDGMENTS) as rows:
        judgments = {row["transcript"]: row for row in rows}
    with jsonlines.open(LABELS) as rows:
        for row in rows:
            path = archive / row["transcript"]
            try:
                conversation = Conversation(transcripts.read(path).turns)
            except TranscriptError as error:
                print(f"left out: {error}")
                continue
            lines = path.read_bytes().split(b"\n")
            labels = [_label(item, lines, conversation) for item in row["items"]]
            claims = sorted(((share, s, label) for label in labels for s, share in label.sentences.items()), key=_first)
            wordings = [wording(conversation, sentence) for sentence in conversation.sentences]
            owner = {sentence: label for _, sentence, label in claims}
            own = judgments.get(row["transcript"], {"sentences": []})
            at = {(one.turn.line, one.quote): one for one in conversation.sentences}
            judged = {
                at[key]: (kind, clear) for span, kind, clear in own["sentences"] if (key := _at(span, lines)) in at
            }
            yield Labelled(row["transcript"], path.parent.name, conversation, labels, wordings, owner, judged)


def _at(span: list[int], lines: list[bytes]) -> tuple[int, str]:
    line, start, end = span
    return line, line_text(lines[line - 1])[start:end]


def line_text(line: bytes) -> str:
    """What a label's spans count in: the line's JSON strings, joined."""
    text = line.decode(errors="replace")
    for candidate in (text, "{" + text.rstrip(",") + "}"):
        try:
            return "\n".join(_strings(json.loads(candidate)))
        except ValueError:
            continue
    return text


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _strings(child)


def _first(row: tuple[float, Sentence, Label]) -> float:
    return row[0]


def _label(item: dict[str, Any], lines: list[bytes], conversation: Conversation) -> Label:
    evidence = [{"line": span[0], "quote": _at(span, lines)[1]} for span in item["evidence"]]
    sentences: dict[Sentence, float] = {}
    for number, one in reversed(list(enumerate(evidence))):
        letters, wanted = _letters(one["quote"]), terms(one["quote"])
        for sentence in conversation.sentences:
            shared = len(wanted & sentence.terms)
            if sentence.turn.line == one["line"] and shared and _overlap(letters, _letters(sentence.quote)):
                sentences[sentence] = 0.8 if number else 1.0
            elif shared >= max(5, 0.7 * len(wanted), 0.35 * len(sentence.terms)):
                sentences.setdefault(sentence, 0.5)
    return Label({**item, "evidence": evidence}, sentences)


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text)


def _overlap(quote: str, sentence: str) -> bool:
    return len(sentence) >= 12 and (quote[:30] in sentence or quote[-30:] in sentence or sentence in quote)
