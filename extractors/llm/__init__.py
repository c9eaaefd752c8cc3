"""Extraction by a language model. A provider's SDK is loaded only when a request is sent."""

from extractors.llm.extraction import extract
from extractors.llm.model import Model, ModelError, Request
from extractors.llm.providers import open_model
from extractors.llm.windows import WINDOW_CHARS

__all__ = ["WINDOW_CHARS", "Model", "ModelError", "Request", "extract", "open_model"]
