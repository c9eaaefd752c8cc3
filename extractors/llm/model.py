"""What the extractor needs from a model, whoever provides it."""

import hashlib
import json
from dataclasses import asdict, dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Request:
    system: str
    user: str
    schema: dict[str, Any]

    @property
    def name(self) -> str:
        """A hash of the content: the same in every run, on any machine."""
        return hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cache_write_tokens: int = 0  # those of the input that cost more, for being cached


@dataclass(frozen=True)
class Reply:
    text: str  # whole, and not yet validated
    usage: Usage | None = None  # None if the provider did not say
    file: str = ""  # where it was read from, if a person can correct it there


class Model(Protocol):
    @property
    def spec(self) -> str:
        """The name that the user gave, such as `anthropic:NAME`."""

    def answer(self, request: Request) -> Reply:
        """Raises `ModelError` when there is no reply, and `PendingError` when it is to come later."""


class PendingError(Exception):
    """Someone else is to answer these requests. The same call goes on once they have."""

    def __init__(self, *requests: Request) -> None:
        super().__init__(*requests)
        self.requests = list(requests)


class ModelError(Exception):
    """One request failed. The message is one line that ends in a next step."""

    def __init__(self, message: str, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.usage = usage  # a useless reply is billed like any other
        self.turned_down = False  # the server said no, so it is certain to have taken nothing on


class ModelUnavailableError(ModelError):
    """Further requests would fail in the same way, so none is sent."""


def refused(usage: Usage | None = None) -> ModelError:
    return ModelError("the model refused to answer. Try another model.", usage)


def cut_off(usage: Usage | None = None) -> ModelError:
    return ModelError(
        "the reply was cut off. Try a smaller window, a lower `effort` setting, or a longer context.", usage
    )


def off_schema(usage: Usage | None = None) -> ModelError:
    return ModelError(
        "the reply did not follow the schema. Use a model and server that support structured output.", usage
    )
