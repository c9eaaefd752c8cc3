"""What models cost. docs/models.md gives each price's source and date."""

from dataclasses import dataclass

from extractors.llm.model import Usage


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float

    def of(self, usage: Usage) -> float:
        return (usage.input_tokens * self.input + usage.output_tokens * self.output) / 1_000_000


PRICES = {
    # Read 2026-12-25
    "anthropic:claude-fable-5-1": Price(10, 50),
    "anthropic:claude-fable-5": Price(10, 50),
    "anthropic:claude-opus-5-5": Price(4, 20),
    "anthropic:claude-opus-5": Price(5, 25),
    "anthropic:claude-sonnet-5-5": Price(2, 10),
    # As of 2026-11-05
    "openai:gpt-6-astra": Price(10, 50),
    "openai:gpt-6.1-sol": Price(2, 10),
    "openai:gpt-6.1-terra": Price(1, 5),
    "openai:gpt-6-luna": Price(0.1, 0.5),
    "openai:gpt-5.6-sol": Price(4, 20),
    "openai:gpt-5.5": Price(5, 30),
}
