"""A model's files in the Hugging Face cache."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

WEIGHTS = ("onnx/model_quantized.onnx", "model.safetensors")  # the first that a model has is used


class NoSuchModelError(Exception):
    """The hub answered, and has nothing usable under this name and revision."""


class Files(NamedTuple):
    weights: Path
    tokenizer: Path
    config: Path | None  # an ONNX file needs none


def downloaded(model: str) -> Files | None:
    """Its files, if all of them are on this machine."""
    weights, tokenizer = next(filter(None, (_cached(model, name) for name in WEIGHTS)), None), "tokenizer.json"
    if not weights or not (words := _cached(model, tokenizer)):
        return None
    if weights.suffix == ".onnx":
        return Files(weights, words, None)
    return Files(weights, words, config) if (config := _cached(model, "config.json")) else None


def download(model: str, announce: Callable[[int | None], None] = lambda _: None) -> Files:
    """Fetch its files. `announce` is given the bytes of its weights, once it is known that they can be had."""
    hub, (name, revision) = _hub(), model.split("@")
    for weights in WEIGHTS:
        try:  # a download retries a dead network at length, and this asks once
            address = hub.hf_hub_url(name, weights, revision=revision)
            size = hub.get_hf_file_metadata(address, token=False, timeout=hub.constants.HF_HUB_ETAG_TIMEOUT).size
        except hub.errors.EntryNotFoundError:
            continue
        except hub.errors.HfHubHTTPError as error:
            if error.response.status_code == 404:  # a mirror may not say what it is that it lacks
                continue
            if isinstance(error, hub.errors.RepositoryNotFoundError):
                raise NoSuchModelError("no public model has that name") from error
            raise
        announce(size)
        paths = [Path(hub.hf_hub_download(name, file, revision=revision, token=False)) for file in _needed(weights)]
        return Files(paths[0], paths[1], paths[2] if paths[2:] else None)
    raise NoSuchModelError(f"neither {' nor '.join(WEIGHTS)} is found under that name and commit")


def in_words(error: Exception) -> str:
    """Why a model could not be downloaded or loaded. The libraries' own messages run to paragraphs."""
    errors = _hub().errors
    if isinstance(error, errors.OfflineModeIsEnabled):
        return "it is not downloaded, and HF_HUB_OFFLINE is set"
    if isinstance(error, errors.HfHubHTTPError):
        return f"huggingface.co answered with status {error.response.status_code}"
    if type(error) in (ValueError, NoSuchModelError):
        return str(error)
    return getattr(error, "strerror", None) or type(error).__name__


def made_from(model: str) -> Path:
    """The folder for what is computed from a model alone, which every store shares."""
    name, revision = model.split("@")
    folder = Path(_settings().HF_ASSETS_CACHE, "recover", name.replace("/", "--"), revision)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _needed(weights: str) -> list[str]:
    return [weights, "tokenizer.json", *([] if weights.endswith(".onnx") else ["config.json"])]


def _cached(model: str, file: str) -> Path | None:
    """By the cache's documented layout: the library's own look-up imports an HTTP client, a tenth of a search's time."""
    name, revision = model.split("@")
    path = Path(_settings().HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots", revision, file)
    return path if os.path.isfile(path) else None  # noqa: PTH113 - it is false, too, where access is denied


def _settings() -> Any:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_ETAG_TIMEOUT", "4")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import constants

    return constants


def _hub() -> Any:
    _settings()
    import huggingface_hub.errors

    return huggingface_hub
