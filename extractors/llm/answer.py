"""The shape of a model's answer, and its mapping to items.

Every provider accepts this schema as it is: all fields required, objects closed, no defaults and no bounds.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from extractors.grounding import Located, QuoteFinder
from extractors.schema import Author, Item, Kind, Rejected

Importance = Literal["core", "minor"]

MAX_QUOTES = 3
SCORES = {"core": 0.9, "minor": 0.4}


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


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


class Answer(Closed):
    items: list[Finding]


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
        by=finding.by,
        statement=finding.statement,
        why="" if finding.why == finding.statement else finding.why,
        rejected=[Rejected(option=other.option, why=other.why) for other in finding.rejected if other.option],
        tradeoff=finding.tradeoff,
        files=[file for file in dict.fromkeys(finding.files) if file and file in shown],
        deferred=finding.deferred,
        trusted=True,
        score=SCORES[finding.importance],
        date=found[0].turn.time[:10],
        evidence=[located.evidence for located in found],
    )
