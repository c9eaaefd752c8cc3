"""What models behind an HTTP API share: bounded retries, checks on a reply, and failures in plain words."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from time import sleep
from types import ModuleType
from typing import Any, ClassVar

from extractors.llm.model import ModelError, ModelUnavailableError, Reply, Request, Usage
from extractors.llm.providers.endpoint import Endpoint

Json = dict[str, Any]

MAX_ANSWER_TOKENS = 25_000  # thinking takes its share of them
OLDER_MODELS_ANSWER_TOKENS = 16_000
TIMEOUT_SECONDS = 600
# The SDKs' own retries are off: they repeat quota errors, and one obeys a Retry-After of hours.
RETRY_PAUSES = (1.0, 4.0)
LONGEST_PAUSE = 30.0

_OUT_OF_CREDIT = re.compile(r"insufficient_quota|credit balance|billing_error|(usage|spend) limit", re.IGNORECASE)
_TOO_LARGE = re.compile(r"request[ _]too[ _]large|must be reduced|reduce (?:the length|your message)", re.IGNORECASE)
_LIMIT_TOO_HIGH = re.compile(r"max_(?:completion_)?tokens.*(?:too large|at most|maximum)", re.IGNORECASE)
_WORD_OR_MARKS = re.compile(r"\w+|[^\w\s]+")
_FEWEST_TOKENS_A_WORD = 0.7  # a tokenizer may join a mark to a word, but seldom two words
_SMALLEST_CONTEXT = 500  # a lower count is a placeholder, or leaves out what was cached
_MALFORMED = (ValueError, TypeError, AttributeError, LookupError)  # the SDKs pass on any 200 reply, unchecked


@dataclass(frozen=True)
class RemoteBatch:
    """A batch as its provider lists it. One provider gives the label back, and the other only the size."""

    id: str
    created: float
    ended: bool
    label: str | None = None
    size: int | None = None
    why: str = "'no result'"  # said of a request that it has no result for


class Unanswered(ModelError):
    """A request of a batch that errored or expired, and was not billed. The message is the provider's reason."""


class _TransientError(ModelUnavailableError):
    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class _TimedOutError(ModelUnavailableError):
    pass


def _retry_after(headers: Mapping[str, str]) -> float:
    try:
        return float(headers.get("retry-after", 0))
    except ValueError:  # a date, which servers use for long waits
        return float("inf")


class HostedModel(ABC):
    provider: ClassVar[str]
    official_url: ClassVar[str]
    default_name: ClassVar[str]  # one whose price is known

    def __init__(self, name: str, base_url: str | None) -> None:
        self.endpoint = Endpoint.resolve(self.provider.upper(), self.official_url, base_url)
        name = name or (self.default_name if self.endpoint.own else "")
        if not name.strip() or not name.isprintable():
            raise ValueError(f"The model's name is missing or malformed. Use --model {self.provider}:NAME.")
        self.name = name
        self.spec = f"{self.provider}:{name}"
        self.effort: str | None = None  # how hard it is to think; None leaves that to the server
        self.answer_tokens = MAX_ANSWER_TOKENS

    @abstractmethod
    def body(self, request: Request) -> Json:
        """The request in the provider's terms, the same alone and in a batch."""

    @abstractmethod
    def post(self, body: Json) -> Json:
        """One attempt."""

    @abstractmethod
    def reply_in(self, body: Json) -> Reply:
        """Raises `ModelError` for a reply that is of no use."""

    @abstractmethod
    def send_batch(self, label: str, requests: Mapping[str, Request]) -> str:
        """One attempt, since a second could be billed too. Returns the provider's id for the batch."""

    @abstractmethod
    def batches(self) -> Iterator[RemoteBatch]:
        """The account's batches, newest first."""

    @abstractmethod
    def batch_results(self, batch_id: str) -> dict[str, Reply | ModelError]:
        """Those of a batch that has ended, by the names that its requests were sent under."""

    def answer(self, request: Request) -> Reply:
        for pause in RETRY_PAUSES:
            try:
                return self._send(request)
            except _TransientError as error:
                if error.retry_after > LONGEST_PAUSE:
                    raise
                sleep(max(pause, error.retry_after))
        return self._send(request)

    def _send(self, request: Request) -> Reply:
        words = len(_WORD_OR_MARKS.findall(request.system + request.user))
        try:
            outcome = self.outcome(self.post(self.body(request)))
        except _TimedOutError as error:
            error.usage = Usage(words, self.answer_tokens)  # the server may well have gone on, and billed it
            raise
        if isinstance(outcome, ModelError):
            raise outcome
        if outcome.usage and _SMALLEST_CONTEXT <= outcome.usage.input_tokens < words * _FEWEST_TOKENS_A_WORD:
            raise ModelError(
                f"{self.endpoint.host} read only {outcome.usage.input_tokens:,} tokens of about {words:,}. Give it a "
                "longer context (for Ollama, OLLAMA_CONTEXT_LENGTH=65536), or use a smaller --window.",
                outcome.usage,
            )
        return outcome

    def outcome(self, body: Json) -> Reply | ModelError:
        """What a body with status 200 holds, which may be an error."""
        try:
            return self.error_in(body) if body.get("error") else self.reply_in(body)
        except ModelError as error:
            return error
        except _MALFORMED:
            return self._not_this_api()

    def error_in(self, holder: Json) -> ModelError:
        code = str(holder["error"].get("code")) if isinstance(holder.get("error"), dict) else ""
        return self._rejected(int(code) if re.fullmatch("[45][0-9][0-9]", code) else 200, {}, holder)

    @staticmethod
    def text_in(content: str | list[Json]) -> str:
        return content if isinstance(content, str) else "".join(p["text"] for p in content if p["type"] == "text")

    def quoted(self, body: object) -> str:
        """The reason that a server gave, in short and without the key."""
        while isinstance(body, dict | list) and body:
            body = body[0] if isinstance(body, list) else body.get("error") or body.get("message") or body.get("detail")
        said, key = " ".join(str(body or "no reason given").split()), self.endpoint.key
        return repr((said.replace(key, "[key]") if key else said)[:200])

    @contextmanager
    def in_plain_words(self, sdk: ModuleType) -> Iterator[None]:
        """Turn an SDK's failures into `ModelError`. Both SDKs give theirs the same names."""
        import httpx2

        host = self.endpoint.host
        try:
            yield
        except sdk.APIStatusError as error:
            failure = self._rejected(error.status_code, error.response.headers, error.body)
            failure.turned_down = error.status_code < 500 and error.status_code not in (408, 409)
            raise failure from error
        except sdk.APITimeoutError as error:
            if not isinstance(error.__cause__, httpx2.ConnectTimeout):
                raise _TimedOutError(f"{host} did not answer in time. Run again, or try a smaller window.") from error
            raise self._unreachable() from error
        except (sdk.APIConnectionError, httpx2.TransportError) as error:  # the second, in mid-download
            raise self._unreachable() from error
        except (sdk.APIError.__base__, *_MALFORMED) as error:
            raise self._not_this_api() from error

    def _unreachable(self) -> ModelError:
        return _TransientError(f"cannot reach {self.endpoint.host}. Check the network and --base-url, then run again.")

    def _not_this_api(self) -> ModelError:
        return ModelUnavailableError(f"{self.endpoint.host} does not speak the {self.provider} API. Check --base-url.")

    def _rejected(self, status: int, headers: Mapping[str, str], body: object) -> ModelError:
        host, why = self.endpoint.host, f"(HTTP {status}): {self.quoted(body)}"
        if status == 402 or _OUT_OF_CREDIT.search(str(body)):
            return ModelUnavailableError(
                f"the account at {host} is out of quota {why}. Add credit, or try another model."
            )
        if status == 413 or _TOO_LARGE.search(str(body)):  # as a 429 it never passes, however long we wait
            return ModelError(f"the request is too large for {host} {why}. Use a smaller --window.")
        if status in (401, 403):  # a reason for a 401 tends to hold part of the key
            why = "(HTTP 401)" if status == 401 else why
            return ModelUnavailableError(f"{host} denied access {why}. Check {self.endpoint.key_variable}.")
        if status in (404, 405):
            return ModelUnavailableError(f"{host} has no such model or path {why}. Check --model and --base-url.")
        if status == 429:
            return _TransientError(
                f"the rate limit of {host} was reached {why}. Run again later.", _retry_after(headers)
            )
        if status in (408, 409) or status >= 500:
            return _TransientError(f"{host} failed {why}. Run again later.", _retry_after(headers))
        if 300 <= status < 400:
            return ModelUnavailableError(f"{host} redirected the request. Give the final address as --base-url.")
        if _LIMIT_TOO_HIGH.search(str(body)) and self.answer_tokens > OLDER_MODELS_ANSWER_TOKENS:
            self.answer_tokens = OLDER_MODELS_ANSWER_TOKENS
            return _TransientError(f"{host} rejected the length allowed for the answer {why}. Try a newer model.")
        return ModelError(f"{host} rejected the request {why}. Try a smaller window or another model.")
