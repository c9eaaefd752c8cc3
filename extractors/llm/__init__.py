"""Extraction by a language model. A provider's SDK is loaded only when a request is sent."""

from extractors.llm.extraction import extract
from extractors.llm.model import Model, ModelError, PendingError, Reply, Request, Usage
from extractors.llm.providers import open_model
from extractors.llm.review_request import Passage
from extractors.llm.windows import WINDOW_CHARS

__all__ = [
    "WINDOW_CHARS",
    "Model",
    "ModelError",
    "Passage",
    "PendingError",
    "Reply",
    "Request",
    "Usage",
    "extract",
    "open_model",
]
