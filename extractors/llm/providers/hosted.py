"""What models behind an HTTP API share: bounded retries, and failures in plain words."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from time import sleep
from typing import ClassVar

from extractors.llm.model import ModelError, ModelUnavailableError, Reply, Request
from extractors.llm.providers.endpoint import Endpoint

MAX_ANSWER_TOKENS = 16_000
TIMEOUT_SECONDS = 600
# The SDKs' own retries are off: they repeat quota errors, and one obeys a Retry-After of hours.
RETRY_PAUSES = (1.0, 4.0)
LONGEST_PAUSE = 30.0

_OUT_OF_CREDIT = re.compile(r"insufficient_quota|credit balance|billing_error|(usage|spend) limit", re.IGNORECASE)


class _TransientError(ModelUnavailableError):
    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def _retry_after(headers: Mapping[str, str]) -> float:
    try:
        return float(headers.get("retry-after", 0))
    except ValueError:  # a date, which servers use for long waits
        return float("inf")


def _server_message(body: object) -> str:
    while isinstance(body, dict):
        body = body.get("error") or body.get("message")
    return " ".join(str(body or "").split())


class HostedModel(ABC):
    provider: ClassVar[str]
    official_url: ClassVar[str]
    default_name: ClassVar[str]  # one whose price is known, so that a cap in dollars holds

    def __init__(self, name: str, base_url: str | None) -> None:
        self.endpoint = Endpoint.resolve(self.provider.upper(), self.official_url, base_url)
        name = name or (self.default_name if self.endpoint.own else "")
        if not name.strip() or not name.isprintable():
            raise ValueError(f"The model's name is missing or malformed. Use --model {self.provider}:NAME.")
        self.name = name
        self.spec = f"{self.provider}:{name}"

    @abstractmethod
    def send(self, request: Request) -> Reply:
        """One attempt."""

    def answer(self, request: Request) -> Reply:
        for pause in RETRY_PAUSES:
            try:
                return self.send(request)
            except _TransientError as error:
                if error.retry_after > LONGEST_PAUSE:
                    raise
                sleep(max(pause, error.retry_after))
        return self.send(request)

    def unreachable(self) -> ModelError:
        return _TransientError(f"cannot reach {self.endpoint.host}. Check the network and --base-url, then run again.")

    def timed_out(self) -> ModelError:
        return ModelUnavailableError(
            f"{self.endpoint.host} did not answer in time. Run again, or try a smaller window."
        )

    def not_this_api(self) -> ModelError:
        return ModelUnavailableError(f"{self.endpoint.host} does not speak the {self.provider} API. Check --base-url.")

    def rejected(self, status: int, headers: Mapping[str, str], body: object) -> ModelError:
        host, key = self.endpoint.host, self.endpoint.key
        if status == 402 or _OUT_OF_CREDIT.search(str(body)):
            return ModelUnavailableError(f"the account at {host} is out of quota. Add credit, or try another model.")
        if status in (401, 403):
            return ModelUnavailableError(f"{host} denied access (HTTP {status}). Check {self.endpoint.key_variable}.")
        if status == 404:
            return ModelUnavailableError(f"{host} has no model {self.name!r} (HTTP 404). Check --model and --base-url.")
        if status == 429:
            return _TransientError(f"the rate limit of {host} was reached. Run again later.", _retry_after(headers))
        if status in (408, 409) or status >= 500:
            return _TransientError(f"{host} failed (HTTP {status}). Run again later.", _retry_after(headers))
        if status < 400:
            return ModelUnavailableError(f"{host} redirected the request. Give the final address as --base-url.")
        said = _server_message(body)
        said = said.replace(key, "[key]") if key else said
        return ModelError(
            f"{host} rejected the request (HTTP {status}: {said[:200]!r}). Try a smaller window or another model."
        )
