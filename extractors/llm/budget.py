"""What a run may spend, and what it has spent."""

import json
import threading
from dataclasses import dataclass
from typing import Protocol

from extractors.llm.model import Model, ModelError, ModelUnavailableError, Reply, Request, Usage
from extractors.llm.prices import DEAREST, Price
from extractors.llm.providers.hosted import MAX_ANSWER_TOKENS, HostedModel


class _Unchosen(float):
    """A cap that nobody asked for. It does not bind a model with no known price, which may well be local."""


DEFAULT_MAX_COST: float = _Unchosen(2.0)
DEFAULT_MAX_TOKENS = 500_000

# No tokenizer is at hand. The first ratio is for estimates; the second, which errs high, is for the cap.
BYTES_A_TOKEN = 3
FEWEST_BYTES_A_TOKEN = 2


@dataclass(frozen=True)
class Spend:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0  # in US dollars, of the tokens that have a price
    unpriced_tokens: int = 0

    @classmethod
    def of(cls, usage: Usage, price: Price | None) -> "Spend":
        """One request's."""
        cost, unpriced = (price.of(usage), 0) if price else (0.0, usage.input_tokens + usage.output_tokens)
        return cls(1, usage.input_tokens, usage.output_tokens, cost, unpriced)

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(**{name: value + getattr(other, name) for name, value in vars(self).items()})


def input_tokens(request: Request, bytes_a_token: int = BYTES_A_TOKEN) -> int:
    return len((request.system + request.user + json.dumps(request.schema)).encode()) // bytes_a_token


def worst_case(request: Request) -> Usage:
    return Usage(input_tokens(request, FEWEST_BYTES_A_TOKEN), MAX_ANSWER_TOKENS)


class Account(Protocol):
    """Keeps count of spending across runs."""

    def reserve(self, model: str, dollars: float) -> str:
        """Returns the charge's id. Raises `ModelUnavailableError` if it does not fit."""

    def settle(self, charge: str, dollars: float) -> None: ...


class Budget:
    """A cap on any number of requests, sessions and threads of one process."""

    def __init__(self, max_cost: float = DEFAULT_MAX_COST, max_tokens: int = DEFAULT_MAX_TOKENS) -> None:
        self.max_cost = max_cost
        self.max_tokens = max_tokens  # for models with no known price
        self.spent = Spend()
        self.account: Account | None = None
        self._dollars = 0.0  # spent or held, with unknown prices taken at their highest
        self._unpriced_tokens = 0  # spent or held
        self._lock = threading.Lock()

    def ask(self, model: Model, request: Request, price: Price | None) -> Reply:
        """Sends the request only if its longest possible answer would still fit."""
        rate, worst = billed_rate(model, price), worst_case(request)
        self.hold(worst, price, rate)
        used, charge = None, ""
        try:
            if self.account and rate.of(worst):
                charge = self.account.reserve(model.spec, rate.of(worst))
            try:
                reply = model.answer(request)
                used = reply.usage or Usage(input_tokens(request), len(reply.text) // BYTES_A_TOKEN)
            except ModelError as error:
                used = error.usage
                raise
            except KeyboardInterrupt:
                charge = ""  # it may be billed, so the reservation stands
                raise
        finally:
            with self._lock:
                self._count(worst, price, rate, -1)
                if used:
                    self._count(used, price, rate)
                    self.spent += Spend.of(used, price)
            if self.account and charge:
                self.account.settle(charge, rate.of(used or Usage()))
        return reply

    def hold(self, worst: Usage, price: Price | None, rate: Price, besides: float = 0.0) -> None:
        """Set aside room for a request, with `besides` dollars taken already. Raises `ModelUnavailableError` if none is left."""
        with self._lock:
            dollars = self._dollars + besides + rate.of(worst)
            tokens = self._unpriced_tokens + worst.input_tokens + worst.output_tokens
            if not price and not self.max_cost:
                raise ModelUnavailableError("its price is not known, and the cap is $0. Raise --max-cost.")
            if rate.of(worst) and dollars > self.max_cost and (price or not isinstance(self.max_cost, _Unchosen)):
                raise ModelUnavailableError(
                    f"the next request could take the spend to ${dollars:.2f}, over the cap of ${self.max_cost:g}"
                    + (". " if price else ", at the highest price known. Put its own under [prices] in your settings. ")
                    + "Raise --max-cost; answers so far are kept."
                )
            if not price and tokens > self.max_tokens:
                raise ModelUnavailableError(
                    f"the next request could take the spend to {tokens:,} tokens, over the cap of "
                    f"{self.max_tokens:,}. Raise --max-tokens; answers so far are kept."
                )
            self._count(worst, price, rate)

    def _count(self, usage: Usage, price: Price | None, rate: Price, sign: int = 1) -> None:
        self._dollars += sign * rate.of(usage)
        self._unpriced_tokens += sign * Spend.of(usage, price).unpriced_tokens


def billed_rate(model: Model, price: Price | None) -> Price:
    """What caps in dollars go by. An API whose price is not known may be dear, and an agent's plan has no price."""
    return price or (DEAREST if isinstance(model, HostedModel) else Price(0, 0))
