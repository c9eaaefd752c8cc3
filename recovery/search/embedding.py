"""Sentence vectors from all-MiniLM-L6-v2, run locally with ONNX Runtime."""

import os
from functools import cache

import numpy as np
from numpy.typing import NDArray

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MODEL_FILE = "onnx/model_quantized.onnx"
DIMENSIONS = 384
MAX_TOKENS = 96

Vector = NDArray[np.float32]


class Embedder:
    def __init__(self, model_path: str, tokenizer_path: str) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(tokenizer_path)
        tokenizer.truncation, tokenizer.padding = Truncation(max_length=MAX_TOKENS), None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._model = onnxruntime.InferenceSession(model_path, options, providers=["CPUExecutionProvider"])

    def embed(self, text: str) -> Vector:
        """A unit vector. One text at a time: that is faster, and a quantized vector varies with its batch."""
        tokens = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        mean = self._model.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)

    def knows(self, word: str) -> bool:
        """Whether the word is in the model's vocabulary, which is that of common English."""
        return len(self._tokenizer.encode(word).ids) == len(self._tokenizer.encode("a").ids)


def can_embed(text: str) -> bool:
    """The model knows English only: texts in another script all get much the same vector."""
    letters = [char for char in text if char.isalpha()]
    return sum(char.isascii() for char in letters) > 0.7 * len(letters)


@cache
def load_embedder() -> tuple[Embedder | None, list[str]]:
    """The model, downloaded on first use; or None, with a note for the user. One attempt a process."""
    try:
        return Embedder(_fetch(MODEL_FILE), _fetch("tokenizer.json")), []
    except Exception as error:  # the hub, its HTTP client, the tokenizer and the runtime share no base class
        return None, [
            f"Search is on full text only: {REPOSITORY} could not be loaded ({type(error).__name__}). "
            "Search by meaning is added once it can be downloaded from huggingface.co."
        ]


def _fetch(name: str) -> str:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_ETAG_TIMEOUT", "4")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    import huggingface_hub as hub
    from huggingface_hub.constants import HF_HUB_ETAG_TIMEOUT

    cached = hub.try_to_load_from_cache(REPOSITORY, name)
    if isinstance(cached, str):
        return cached
    # A download retries a dead network at length. This asks once.
    hub.get_hf_file_metadata(hub.hf_hub_url(REPOSITORY, name), token=False, timeout=HF_HUB_ETAG_TIMEOUT)
    return hub.hf_hub_download(REPOSITORY, name, token=False)
