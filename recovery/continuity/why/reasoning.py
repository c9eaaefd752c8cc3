"""What was said around an edit, and about the same thing."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from extractors.schema import Evidence
from extractors.terms import terms
from extractors.turns import Turn
from recovery.continuity.why.blame import Change
from recovery.continuity.why.makers import Made, is_among
from recovery.memory.positions import Position
from recovery.memory.state import talk
from recovery.search.nearness import Nearness
from recovery.search.results import SearchResult
from recovery.store.passages import Passage, passages, sentence_spans

# The least nearness to the code, of a point made while the same request was being worked on, and of any other.
SAME_REQUEST, ELSEWHERE = 0.58, 0.8
NAMES_THE_FILE, HAS_A_REASON = 0.1, 0.05
CLOSE = 0.12  # how far a further point may fall below the first
_SHARED_WORDS = 3
_NAME = re.compile(r"(?<![\w-])--[a-z][\w-]+|\b[a-z]+[A-Z]\w+|\b[^\W_]+_\w+")  # a flag, or a name of several words
_REASON = re.compile(
    r"\b(?:because|since|so that|instead|rather than|otherwise|avoids?|prevents?|the (?:issue|problem|cause)|ensures?|needs?|must)\b",
    re.I,
)


def points_near(made: Made, change: Change, positions: Sequence[Position]) -> list[tuple[Position, float]]:
    """The session's points that bear on the change, best first, with scores from 0 to 1."""
    if not any(position.session == made.record.id for position in positions):
        return []
    turns, stretch = made.record.turns, _stretch(made)
    nearness = Nearness(positions)
    scores = nearness.to_text(_code(change))
    if len(terms(change.text)) > 1:
        scores = scores.clip(min=nearness.to_text(change.text))
    found, naming, names = [], [], set(_NAME.findall(change.text))
    for position, score in zip(positions, scores.tolist(), strict=True):
        if position.session == made.record.id:
            score += NAMES_THE_FILE * names_file(position, change.names) + HAS_A_REASON * bool(position.why)
            beside = any(_holds(turns[number], file, line) for file, line, *_ in position.spans for number in stretch)
            if score >= (SAME_REQUEST if beside else ELSEWHERE):
                found.append((position, round(min(score, 1), 4)))
            elif beside and names_file(position, change.names) and names & set(_NAME.findall(position.statement)):
                naming.append((position, round(max(score, 0), 4)))
    # Code can be far in meaning from the point that spells out its very flag or name.
    found = sorted(found or naming, key=lambda pair: -pair[1])
    return [pair for pair in found if pair[1] >= found[0][1] - CLOSE]


def names_file(position: Position, names: tuple[str, ...]) -> bool:
    return any(is_among(file, names) for file in position.files)


def words_near(made: Made, change: Change) -> list[SearchResult]:
    """The request or plan that led to the edit, and the reason given in the work on it that says most of the code."""
    record, stretch, code = made.record, _stretch(made), terms(_code(change))
    turns = [record.turns[number] for number in stretch if not record.turns[number].abandoned]
    said = [
        each
        for each in passages(record.id, record.turns)
        if any(turn.role == each.role and _holds(turn, each.file, each.line) for turn in turns)
    ]
    request = next((each for each in said if each.role in ("user", "plan")), None)
    quotes = [(request, _opening(request.text), len(request.text))] if request else []
    own = terms(change.text)

    def worth(quote: tuple[Passage, int, int]) -> float:
        sentence = quote[0].text[quote[1] : quote[2]]
        words = terms(sentence)
        is_quoted = quote[0] is request
        if is_quoted or len(words & code) < _SHARED_WORDS or not _REASON.search(sentence):
            return 0
        return float((len(words & code) + len(words & own)) / len(words) ** 0.5)

    sentences = [
        (each, *span)
        for each in said
        if each.role in ("agent", "thinking", "plan")
        for span in sentence_spans(each.text)
    ]
    if (best := max(sentences, key=worth, default=None)) and worth(best):
        quotes.append(best)
    return [_quoted(made, *quote) for quote in quotes]


def _opening(text: str) -> int:
    """Where the words start, after any headings."""
    headings = re.match(r"(?:#+ .*\n+)+(?=\S)", text)
    return headings.end() if headings else 0


def _code(change: Change) -> str:
    return " ".join(" ".join(change.lines).split()) or change.names[0]


def _stretch(made: Made) -> range:
    """The turns from the request before the edit up to the next one. A "yes" or a "go on" is no new request."""
    turns = made.record.turns
    requests = [n for n, turn in enumerate(turns) if talk.is_request(turn) and talk.is_substantive(turn.text)]
    bounds = [0, *requests, len(turns)]
    return range(bounds[bisect_right(requests, made.turns[0])], bounds[bisect_right(requests, made.turns[-1]) + 1])


def _holds(turn: Turn, file: str, line: int) -> bool:
    return turn.file == file and turn.line <= line <= turn.line_at(len(turn.text))


def _quoted(made: Made, passage: Passage, start: int, end: int) -> SearchResult:
    session, text = made.record.report.session, passage.text[start:end]
    line = passage.line + passage.multiline * passage.text.count("\n", 0, start)
    return SearchResult(
        id=passage.id,
        kind="passage",
        by="user" if passage.role == "user" else "agent",
        statement=text,
        date=(passage.time or session.ended)[:10],
        evidence=[Evidence(line=line, quote=text, offset=passage.offset + start, file=passage.file or None)],
        session=session.id,
        transcript=session.transcript,
    )
