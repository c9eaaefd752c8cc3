"""The shape of a model's answer, and its mapping to items.

Every provider accepts this schema as it is: all fields required, objects closed, no defaults and no bounds.
"""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict

from extractors.grounding import Located, QuoteFinder
from extractors.schema import Author, Fact, FactRole, Item, Kind, Reading, Rejected

Importance = Literal["core", "minor"]

MAX_QUOTES = MAX_QUESTIONS = 3
SETTLED_SCORE = 0.2
SCORES = {"core": 0.9, "minor": 0.4}


def _all_required(schema: dict[str, Any]) -> None:
    """A default is only for taking an answer in the first release's shape. A model is asked for every field."""
    schema["required"] = list(schema["properties"])
    for field in schema["properties"].values():
        field.pop("default", None)


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, json_schema_extra=_all_required)


class Quote(Closed):
    turn: int
    text: str


class Alternative(Closed):
    option: str
    why: str


class Finding(Closed):
    # Quotes come first, so that the statement is written from them rather than the other way round.
    quotes: list[Quote]
    kind: Kind
    by: Author
    statement: str
    why: str
    rejected: list[Alternative]
    tradeoff: str
    files: list[str]
    deferred: bool
    importance: Importance
    before: str = ""
    questions: list[str] = []


class Settled(Closed):
    quote: Quote
    statement: str
    before: str


class GivenUp(Closed):
    quote: Quote
    text: str


class StateLine(Closed):
    quote: Quote
    role: FactRole
    text: str


class Answer(Closed):
    items: list[Finding]
    settled: list[Settled] = []
    given_up: list[GivenUp] = []
    state: list[StateLine] = []
    title: Annotated[str, BeforeValidator(lambda title: title or "")] = ""  # a program may give [] for all but items


def to_item(finding: Finding, finder: QuoteFinder, shown: str) -> Item | None:
    """None unless the transcript holds one of its quotes. `shown` is the text that the model read."""
    found: list[Located] = []
    for quote in finding.quotes:
        if len(found) < MAX_QUOTES and (located := finder.locate(quote.text, quote.turn)) and located not in found:
            found.append(located)
    if not found or not finding.statement:
        return None
    return Item(
        kind=finding.kind,
        by="user" if finding.by == "user" and _cites_user(finding, found, finder) else "agent",
        statement=finding.statement,
        why="" if finding.why == finding.statement else finding.why,
        rejected=[Rejected(option=other.option, why=other.why) for other in finding.rejected if other.option],
        tradeoff=finding.tradeoff,
        files=[file for file in dict.fromkeys(finding.files) if file and file in shown],
        deferred=finding.deferred,
        before=finding.before,
        questions=list(filter(None, finding.questions))[:MAX_QUESTIONS],
        trusted=True,
        score=SCORES[finding.importance],
        date=found[0].turn.time[:10],
        evidence=[located.evidence for located in found],
    )


def to_reading(answer: Answer, finder: QuoteFinder) -> Reading:
    """The rest of an answer, less whatever has no quote in the transcript."""

    def facts(lines: Iterable[tuple[Quote, FactRole, str]]) -> list[Fact]:
        quoted = ((finder.locate(quote.text, quote.turn), role, text) for quote, role, text in lines)
        return [Fact(role=role, text=text, evidence=found.evidence) for found, role, text in quoted if found and text]

    settled = [
        Item(
            kind="decision",
            by="user" if found.turn.role == "user" else "agent",
            statement=each.statement,
            before=each.before,
            trusted=True,
            score=SETTLED_SCORE,
            evidence=[found.evidence],
        )
        for each in answer.settled
        if each.statement and (found := finder.locate(each.quote.text, each.quote.turn))
    ]
    state = facts((each.quote, each.role, each.text) for each in answer.state)
    given_up = facts((each.quote, "dead_end", each.text) for each in answer.given_up)
    return Reading(title=answer.title, state=state, given_up=given_up, settled=settled)


def _cites_user(finding: Finding, found: list[Located], finder: QuoteFinder) -> bool:
    """A "yes" or a picked option is too short to be located, so naming its turn is enough."""
    cited = (finder.turns[quote.turn] for quote in finding.quotes if 0 <= quote.turn < len(finder.turns))
    return any(turn.role == "user" for turn in (*(each.turn for each in found), *cited))
