"""Tell the two rounds' requests apart, for those who only pass them on."""

from collections.abc import Sequence

from pydantic import BaseModel

from extractors.llm.answer import Answer
from extractors.llm.asking import parse
from extractors.llm.budget import Spend, input_tokens
from extractors.llm.judging import Judgment
from extractors.llm.linking import Links
from extractors.llm.model import Reply, Request, Usage
from extractors.llm.narrative import Story
from extractors.llm.prices import Price
from extractors.llm.review_request import Review

# Allowances for what cannot be known beforehand.
ANSWER_TOKENS = 4000
SECOND_ROUND = Usage(7000, 1000)

_SHORT = (Review.__name__, Links.__name__, Judgment.__name__)
_SHAPES: dict[str, type[BaseModel]] = {shape.__name__: shape for shape in (Answer, Review, Links, Judgment, Story)}


def is_second_round(request: Request) -> bool:
    return bool(request.schema["title"] == Review.__name__)


def validate(request: Request, reply: Reply) -> None:
    """Raises `ModelError` unless the reply has the shape that the request asks for."""
    parse(reply, _SHAPES[request.schema["title"]])


def estimate(requests: Sequence[Request], price: Price | None) -> Spend:
    """Of these requests, and of the second round if it is still to come."""
    usages = [
        Usage(input_tokens(request), SECOND_ROUND.output_tokens if request.schema["title"] in _SHORT else ANSWER_TOKENS)
        for request in requests
    ]
    if any(request.schema["title"] == Answer.__name__ for request in requests):
        usages.append(SECOND_ROUND)
    return sum((Spend.of(usage, price) for usage in usages), Spend())
