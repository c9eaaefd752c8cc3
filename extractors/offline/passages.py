"""Runs of whole sentences, exactly as one turn has them."""

from dataclasses import dataclass

from extractors.offline.conversation import Conversation
from extractors.offline.cues import POINTS_BACK
from extractors.offline.sentences import Sentence
from extractors.schema import Author, Said

MAX_CHARS = 520
SELF_SUFFICIENT_TERMS = 6


@dataclass(frozen=True, slots=True)
class Passage:
    first: Sentence
    last: Sentence

    @property
    def text(self) -> str:
        return self.first.turn.text[self.first.start : self.last.end]

    @property
    def said(self) -> Said:
        turn = self.first.turn
        speaker: Author = "user" if turn.role == "user" else "agent"
        return Said(speaker=speaker, text=self.text, line=turn.line_at(self.first.start))


def passage(conversation: Conversation, sentence: Sentence) -> Passage:
    """A sentence with the neighbours that it needs: what it points back to, or what it introduces."""
    first = last = sentence
    before = conversation.beside(sentence, -1)
    slight = len(sentence.terms) < SELF_SUFFICIENT_TERMS
    leans = POINTS_BACK.match(sentence.text) or (slight and sentence.place)
    if before and leans and _fits(before, last):
        first, slight = before, False
    while (after := conversation.beside(last, 1)) and _fits(first, after):
        introduces = last.shape == "heading" or last.text.endswith((":", "："))
        if not (introduces or (slight and after.block == last.block)):
            break
        last, slight = after, False
    return Passage(first, last)


def joined(passages: list[Passage]) -> list[Passage]:
    """In the order of the conversation, with those that touch or overlap made one."""
    runs: list[Passage] = []
    for one in sorted(passages, key=lambda one: one.first.number):
        previous = runs[-1] if runs else None
        if previous and _touch(previous.last, one.first):
            runs[-1] = Passage(previous.first, max(previous.last, one.last, key=lambda last: last.number))
        else:
            runs.append(one)
    return runs


def _touch(last: Sentence, first: Sentence) -> bool:
    return last.turn is first.turn and not last.turn.text[last.end : first.start].strip()


def _fits(first: Sentence, last: Sentence) -> bool:
    return first.whole and last.whole and last.end - first.start <= MAX_CHARS
