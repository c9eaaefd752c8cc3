"""What models cost. docs/models.md gives each price's source and date."""

from dataclasses import dataclass

from extractors.llm.model import Usage

CACHE_WRITE_SURCHARGE = 0.25
BATCH_SHARE = 0.5  # of the price, at both vendors


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float

    def of(self, usage: Usage) -> float:
        weighted = usage.input_tokens + usage.cache_write_tokens * CACHE_WRITE_SURCHARGE
        return (weighted * self.input + usage.output_tokens * self.output) / 1_000_000


PRICES = {
    # Read 2026-12-25
    "anthropic:claude-fable-5-1": Price(10, 50),
    "anthropic:claude-fable-5": Price(10, 50),
    "anthropic:claude-opus-5-5": Price(4, 20),
    "anthropic:claude-opus-5": Price(5, 25),
    "anthropic:claude-sonnet-5-5": Price(2, 10),
    # Read 2026-12-30
    "anthropic:claude-sonnet-5": Price(2, 10),
    "anthropic:claude-opus-4-8": Price(5, 25),
    "anthropic:claude-opus-4-7": Price(5, 25),
    "anthropic:claude-opus-4-6": Price(5, 25),
    "anthropic:claude-sonnet-4-6": Price(3, 15),
    "anthropic:claude-haiku-4-5": Price(1, 5),
    # As of 2026-11-05
    "openai:gpt-6-astra": Price(10, 50),
    "openai:gpt-6.1-sol": Price(2, 10),
    "openai:gpt-6.1-terra": Price(1, 5),
    "openai:gpt-6-luna": Price(0.1, 0.5),
    "openai:gpt-5.6-sol": Price(4, 20),
    "openai:gpt-5.5": Price(5, 30),
}

# What a cap in dollars takes a model with no known price to cost.
DEAREST = Price(max(price.input for price in PRICES.values()), max(price.output for price in PRICES.values()))
