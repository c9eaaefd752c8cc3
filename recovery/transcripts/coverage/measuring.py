"""Holds the prose that a reader was offered against the turns that it made."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from recovery.transcripts.clipping import clip_line
from recovery.transcripts.coverage.prose import FEWEST_WORDS, Place, prose_lines, words
from recovery.transcripts.coverage.tally import Tally
from recovery.transcripts.session import Session, Unread
from recovery.transcripts.source import Source

REAL_SHARE = 0.1  # of the characters, or of the messages: prompts are short, and matter most
FEWEST_CHARACTERS = 30
FEWEST_MESSAGES = 3
LISTED_PLACES = 10


class _Passage(NamedTuple):
    line: int
    place: Place
    sentences: list[str]


def measured(sessions: Iterator[Session], source: Source) -> Iterator[Session]:
    """The sessions, each with its `unread`."""
    for session in sessions:
        if session.tally.has_records or source.is_sqlite:
            yield _with_unread(session, _unknown(_in_records(session.tally, [session]), [session]))
        else:
            yield from _against_the_file([session, *sessions], source)


def _against_the_file(sessions: list[Session], source: Source) -> Iterator[Session]:
    """For a reader that fed the builder no records. A passage belongs to the session that began last before it."""
    if source.is_json:
        tally = Tally()
        for record in source.records([]):
            tally.offer(record.data, record.line)
        passages = _in_records(tally, sessions)
    else:
        text = "\n".join(line for _, line in source.lines([]))
        passages = [_Passage(number + 1, ("text",), [line]) for number, line in prose_lines(text)]
    starts = sorted((session.turns[0].line, index) for index, session in enumerate(sessions) if session.turns)
    shares: list[list[_Passage]] = [[] for _ in sessions]
    for passage in _unknown(passages, sessions) if starts else ():
        shares[starts[max(bisect_right(starts, (passage.line, len(sessions))) - 1, 0)][1]].append(passage)
    yield from map(_with_unread, sessions, shares)


def _in_records(tally: Tally, sessions: list[Session]) -> list[_Passage]:
    known = set(_known(sessions))
    return [
        _Passage(line, place, [sentence for _, sentence in prose_lines(text)])
        for text, (line, place) in tally.offered.items()
        if text not in known
    ]


def _known(sessions: list[Session]) -> Iterator[str]:
    for session in sessions:
        yield session.title
        yield from session.tally.known
        yield from (todo.text for todo in session.todos)
        for turn in session.turns:
            yield from (turn.tool.target, turn.tool.output) if turn.tool else (turn.text, turn.asked)


def _unknown(passages: list[_Passage], sessions: list[Session]) -> list[_Passage]:
    """The passages of which the reader knew less than half. From the others it cut what it did not want."""
    sentences = {sentence for passage in passages for sentence in passage.sentences}
    if not sentences:
        return []
    known = set(_known(sessions))
    for text in known:
        sentences.difference_update(map(str.strip, text.split("\n")))
    absent = {phrase for sentence in sentences for phrase in _phrases(sentence)}
    for text in known:
        if not absent:
            return []
        absent.difference_update(_phrases(text))
    lost = {sentence for sentence in sentences if _mostly_in(absent, list(_phrases(sentence)))}
    return [passage for passage in passages if _mostly_in(lost, passage.sentences)]


def _phrases(text: str) -> Iterable[tuple[str, ...]]:
    found = words(text)
    return zip(*(found[start:] for start in range(FEWEST_WORDS)), strict=False)


def _mostly_in(absent: Container[object], parts: Sequence[object]) -> bool:
    return 2 * sum(part in absent for part in parts) > len(parts)


def _with_unread(session: Session, passages: list[_Passage]) -> Session:
    session.tally = Tally()
    if not passages:
        return session
    said = [turn for turn in session.turns if turn.role not in ("tool", "event") and not turn.file]
    characters = sum(map(len, {sentence for passage in passages for sentence in passage.sentences}))
    share = characters / (characters + sum(len(turn.text) for turn in said))
    messages = sum(passage.place != ("text",) for passage in passages)
    many = messages >= FEWEST_MESSAGES and messages >= REAL_SHARE * (messages + len(said))
    one_sided = not {"user", "agent"} <= {turn.role for turn in said}
    matters = characters >= FEWEST_CHARACTERS and (share >= REAL_SHARE or many or one_sided)
    places = Counter(clip_line(" ".join(filter(None, passage.place)), 120) for passage in passages)
    first = min(passage.line for passage in passages)
    session.unread = Unread(round(share, 3), matters, characters, first, dict(places.most_common(LISTED_PLACES)))
    return session
