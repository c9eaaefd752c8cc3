"""What the extractor needs from a model, whoever provides it."""

from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Request:
    system: str
    user: str
    schema: dict[str, Any]


class Model(Protocol):
    @property
    def spec(self) -> str:
        """The name that the user gave, such as `anthropic:NAME`."""

    def answer(self, request: Request) -> str:
        """The whole reply, not yet validated. Raises `ModelError` when there is none."""


class ModelError(Exception):
    """One request failed. The message is one line that ends in a next step."""


class ModelUnavailableError(ModelError):
    """Further requests would fail in the same way, so none is sent."""


def refused() -> ModelError:
    return ModelError("the model refused to answer. Try another model.")


def cut_off() -> ModelError:
    return ModelError("the reply was cut off. Try a smaller window, or a model with a longer context.")


def off_schema() -> ModelError:
    return ModelError("the reply did not follow the schema. Use a model and server that support structured output.")
