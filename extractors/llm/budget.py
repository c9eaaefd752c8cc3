"""What a run may spend, and what it has spent."""

import json
import threading
from dataclasses import dataclass

from extractors.llm.model import Model, ModelError, ModelUnavailableError, Reply, Request, Usage
from extractors.llm.prices import Price
from extractors.llm.providers.hosted import MAX_ANSWER_TOKENS

DEFAULT_MAX_COST = 2.0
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


class Budget:
    """A cap on any number of requests, sessions and threads of one process."""

    def __init__(self, max_cost: float = DEFAULT_MAX_COST, max_tokens: int = DEFAULT_MAX_TOKENS) -> None:
        self.max_cost = max_cost
        self.max_tokens = max_tokens  # for models with no known price
        self.spent = Spend()
        self._in_flight: list[Spend] = []
        self._lock = threading.Lock()

    def ask(self, model: Model, request: Request, price: Price | None) -> Reply:
        """Sends the request only if its longest possible answer would still fit."""
        worst = Spend.of(Usage(input_tokens(request, FEWEST_BYTES_A_TOKEN), MAX_ANSWER_TOKENS), price)
        self._reserve(worst)
        used = None
        try:
            reply = model.answer(request)
            used = reply.usage or Usage(input_tokens(request), len(reply.text) // BYTES_A_TOKEN)
        except ModelError as error:
            used = error.usage
            raise
        finally:
            with self._lock:
                self._in_flight.remove(worst)
                self.spent += Spend.of(used, price) if used else Spend()
        return reply

    def _reserve(self, worst: Spend) -> None:
        with self._lock:
            total = sum(self._in_flight, self.spent + worst)
            if worst.unpriced_tokens and not self.max_cost:
                raise ModelUnavailableError("its price is not known, and the cap is $0. Raise --max-cost.")
            if worst.cost and total.cost > self.max_cost:
                raise ModelUnavailableError(
                    f"the next request could take the spend to ${total.cost:.2f}, over the cap of ${self.max_cost:g}. "
                    "Raise --max-cost; answers so far are kept."
                )
            if worst.unpriced_tokens and total.unpriced_tokens > self.max_tokens:
                raise ModelUnavailableError(
                    f"the next request could take the spend to {total.unpriced_tokens:,} tokens, over the cap of "
                    f"{self.max_tokens:,}. Raise --max-tokens; answers so far are kept."
                )
            self._in_flight.append(worst)
