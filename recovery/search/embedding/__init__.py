"""Sentence vectors from models that run on this machine."""

import logging
from functools import cache
from typing import Literal

from recovery.core.config import NO_MODEL
from recovery.search.embedding import hub
from recovery.search.embedding.embedder import DIMENSIONS, Embedder
from recovery.search.embedding.networks import Vector
from recovery.search.embedding_models import models, other_script

__all__ = ["DIMENSIONS", "NOT_FETCHED", "Embedder", "Vector", "embedder_for", "fetch_multilingual", "load_embedder"]

Part = Literal["network", "word_vectors"]

_UNREADABLE = 0.3  # of the letters in another script: to an English model, such texts are all much the same
_OTHER_SCRIPTS = "In scripts other than Latin, search is on full text only"
_DO_WITHOUT = f'To do without, set multilingual_model = "{NO_MODEL}" in the settings.'
NOT_FETCHED = (
    f"{_OTHER_SCRIPTS}. `recover index` downloads the model that reads them (480 MB by default). {_DO_WITHOUT}"
)


class _NotFetchedError(Exception):
    """Raised and not returned, so that it is not cached: another process may fetch the model meanwhile."""


def load_embedder(model: str | None = None, *parts: Part) -> tuple[Embedder | None, list[str]]:
    """A model, by default the main one; or None, with a note for the user.

    Only the main one is downloaded on first use. The `parts` are loaded now, so that using them cannot fail. By default
    that is the network.
    """
    try:
        return _load(model or models().main, parts or ("network",))
    except _NotFetchedError:
        return None, [NOT_FETCHED]


@cache
def fetch_multilingual(model: str) -> list[str]:
    """Download it, saying so first, since it is large. Returns a note if that fails. One attempt a process."""

    def announce(size: int | None) -> None:
        amount = f" ({size / 1e6:.0f} MB)" if size else ""
        why = "once, to search scripts other than Latin by meaning"
        logging.getLogger(__name__).warning("Downloading %s%s %s. %s", _name(model), amount, why, _DO_WITHOUT)

    try:
        hub.download(model, announce)
    except Exception as error:  # the hub and its HTTP client share no base class
        return [_failure(model, error)]
    return []


def embedder_for(text: str, *parts: Part) -> Embedder | None:
    """The model that can read this text."""
    chosen = models()
    model = chosen.for_text(text)
    if model != chosen.main and (embedder := load_embedder(model, *parts)[0]):
        return embedder
    embedder = load_embedder(chosen.main, *parts)[0]
    return embedder if embedder and (embedder.is_multilingual or other_script(text) < _UNREADABLE) else None


@cache
def _load(model: str, parts: tuple[Part, ...]) -> tuple[Embedder | None, list[str]]:
    """One attempt a process."""
    embedder, notes = _load(model, parts[:-1]) if parts else (None, [])
    if not parts and model != models().main and not hub.downloaded(model):
        raise _NotFetchedError
    try:
        if not parts:
            embedder = Embedder(model, hub.downloaded(model) or hub.download(model))
        elif embedder:
            getattr(embedder, parts[-1])
    except Exception as error:  # the hub, its HTTP client, the tokenizer and the runtime share no base class
        return None, [_failure(model, error)]
    return embedder, notes


def _failure(model: str, error: Exception) -> str:
    """What search now lacks, why, and what would mend it."""
    is_main = model == models().main
    scope = "Search is on full text only" if is_main else _OTHER_SCRIPTS
    check = f"Check {'embedding_model' if is_main else 'multilingual_model'} in the settings"
    if isinstance(error, hub.NoSuchModelError):
        step = check
    elif hub.downloaded(model):
        step = f"{check}, or delete the model from the Hugging Face cache to download it again"
    else:
        step = f"{'The next search' if is_main else '`recover index`'} tries again to download it"
    return f"{scope}: {_name(model)} could not be loaded ({hub.in_words(error)}). {step}."


def _name(model: str) -> str:
    return model.partition("@")[0]
