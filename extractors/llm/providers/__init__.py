"""From a `--model` value to a model."""

from collections.abc import Callable

from extractors.llm.exchange import ExchangeModel
from extractors.llm.model import Model
from extractors.llm.providers.anthropic_model import AnthropicModel
from extractors.llm.providers.claude_cli import ClaudeCliModel
from extractors.llm.providers.codex_cli import CodexCliModel
from extractors.llm.providers.gemini_cli import GeminiCliModel
from extractors.llm.providers.openai_model import OpenAIModel
from extractors.llm.providers.opencode_cli import OpenCodeCliModel

PROVIDERS: dict[str, Callable[[str, str | None], Model]] = {
    "anthropic": AnthropicModel,
    "openai": OpenAIModel,
    "claude-cli": ClaudeCliModel,
    "codex-cli": CodexCliModel,
    "gemini-cli": GeminiCliModel,
    "opencode-cli": OpenCodeCliModel,
    "exchange": ExchangeModel,
}


def open_model(spec: str, base_url: str | None = None) -> Model:
    """Checks the spec and the URL, and sends nothing. Raises `ValueError` with a next step."""
    provider, _, name = spec.partition(":")
    if provider not in PROVIDERS:
        choices = "anthropic[:NAME], openai[:NAME], claude-cli, codex-cli, gemini-cli, opencode-cli or exchange:DIR"
        raise ValueError(f"Unknown model {spec!r}. Use --model {choices}.")
    return PROVIDERS[provider](name, base_url)
