"""Sentence vectors from models that run on this machine."""

from functools import cache
from typing import Literal

from recovery.search.embedding import hub
from recovery.search.embedding.embedder import DIMENSIONS, Embedder
from recovery.search.embedding.networks import Vector
from recovery.search.embedding_models import models, other_script

__all__ = ["DIMENSIONS", "Embedder", "Vector", "embedder_for", "load_embedder"]

Part = Literal["network", "word_vectors"]

_UNREADABLE = 0.3  # of the letters in another script: to an English model, such texts are all much the same


def load_embedder(model: str | None = None, *parts: Part) -> tuple[Embedder | None, list[str]]:
    """A model, by default the main one, downloaded on first use; or None, with a note for the user.

    The `parts` are loaded now, so that using them cannot fail. By default that is the network.
    """
    return _load(model or models().main, parts or ("network",))


def embedder_for(text: str, *parts: Part) -> Embedder | None:
    """The model that can read this text. The multilingual one is large, and only indexing downloads it."""
    chosen = models()
    model = chosen.for_text(text)
    if model != chosen.main and hub.downloaded(model) and (embedder := load_embedder(model, *parts)[0]):
        return embedder
    embedder = load_embedder(chosen.main, *parts)[0]
    return embedder if embedder and (embedder.is_multilingual or other_script(text) < _UNREADABLE) else None


@cache
def _load(model: str, parts: tuple[Part, ...]) -> tuple[Embedder | None, list[str]]:
    """One attempt a process."""
    embedder, notes = _load(model, parts[:-1]) if parts else (None, [])
    name = model.partition("@")[0]
    try:
        if not parts:
            embedder = Embedder(model, hub.downloaded(model) or hub.download(model))
        elif embedder:
            getattr(embedder, parts[-1])
    except Exception as error:  # the hub, its HTTP client, the tokenizer and the runtime share no base class
        scope = "Search" if model == models().main else "In scripts other than Latin, search"
        cause = error if type(error) in (ValueError, FileNotFoundError) else type(error).__name__
        return None, [
            f"{scope} is on full text only: {name} could not be loaded ({cause}). "
            "Search by meaning is added once it can be downloaded from huggingface.co."
        ]
    return embedder, notes
