"""A model's two ways to give a text a vector: by reading it, or a hundred times faster by its words alone."""

import io
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recovery.core.errors import StoreError
from recovery.core.files import write_atomically
from recovery.core.locks import locked
from recovery.search.embedding import hub
from recovery.search.embedding.networks import Bert, Onnx, Tokens, Vector

DIMENSIONS = 384
SENTENCE_TOKENS, PASSAGE_TOKENS = 96, 160

_ONE_LANGUAGE = 100_000  # tokens, at most
_WORDS_A_BATCH = 256
_LOCK_SECONDS = 600


class Reading(NamedTuple):
    vector: Vector  # of the whole text
    tokens: Vector  # a row for each, as it is meant in this text
    rarity: Vector  # of each


class Embedder:
    def __init__(self, model: str, files: hub.Files) -> None:
        from tokenizers import Tokenizer

        self.model, self._files = model, files
        tokenizer = Tokenizer.from_file(str(files.tokenizer))
        tokenizer.truncation = tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        self._first, self._commonest, self._last = self._tokenizer.encode("the").ids
        self.bridge: Vector | None = np.load(path).astype(np.float32) if (path := bridge_path(model)).exists() else None
        self.is_multilingual = self._tokenizer.get_vocab_size() > _ONE_LANGUAGE

    def embed(self, text: str) -> Vector:
        """A unit vector, of the text's beginning."""
        return self.read(text, SENTENCE_TOKENS).vector

    def read(self, text: str, most_tokens: int = PASSAGE_TOKENS) -> Reading:
        """One text at a time: that is faster, and a quantized vector varies with its batch."""
        tokens = np.array([self._first, *self._tokens(text)[: most_tokens - 2], self._last], np.int64)
        states = self.network.run(tokens[None])[0]
        return Reading(unit(states.mean(axis=0)), unit(states[1:-1]), self._rarity(tokens[1:-1]))

    def gist(self, text: str) -> Vector:
        """A unit vector from the words alone. With a `bridge`, it is near what reading the text would give."""
        bag = self.bag(text)
        return bag if self.bridge is None else unit(bag @ self.bridge[:-1] + self.bridge[-1])

    def bag(self, text: str) -> Vector:
        """The mean of its tokens' vectors, rare ones counting more."""
        tokens, counts = np.unique(self._tokens(text), return_counts=True)
        weights = self._rarity(tokens) * np.sqrt(counts, dtype=np.float32)
        vectors = self.word_vectors[tokens].astype(np.float32)
        return unit((weights / _lengths(vectors)) @ vectors)

    def knows(self, word: str) -> bool:
        """Whether the word is in the model's vocabulary, which is that of common speech."""
        return len(self._tokens(word)) == 1

    @cached_property
    def network(self) -> Onnx | Bert:
        weights, _, config = self._files
        network = Bert(weights, config) if config else Onnx(weights)
        if (width := network.run(np.array([[self._first, self._last]], np.int64)).shape[-1]) != DIMENSIONS:
            raise ValueError(f"its vectors have {width} numbers, not {DIMENSIONS}")
        return network

    @cached_property
    def word_vectors(self) -> NDArray[Any]:
        """A row for each token. Those of an ONNX model are worked out once, and kept beside it."""
        if self._files.config and isinstance(self.network, Bert):
            return self.network.word_vectors
        with locked("word-vectors", timeout=_LOCK_SECONDS):
            try:
                path = hub.made_from(self.model) / "word-vectors.npy"
            except OSError:  # a read-only cache
                return self._distil()
            with suppress(OSError, ValueError, EOFError):
                return np.asarray(np.load(path, mmap_mode="r"))
            np.save(data := io.BytesIO(), table := self._distil())
            with suppress(StoreError):
                write_atomically(path, data.getvalue())
            return table

    def _distil(self) -> NDArray[np.int8]:
        """What the model makes of each token alone, less what all have in common."""
        table = np.empty((self._tokenizer.get_vocab_size(), DIMENSIONS), np.float16)
        for start in range(0, len(table), _WORDS_A_BATCH):
            tokens = range(start, min(start + _WORDS_A_BATCH, len(table)))
            texts = np.array([[self._first, token, self._last] for token in tokens], np.int64)
            table[start : tokens.stop] = self.network.run(texts).mean(axis=1)
        table -= table.mean(axis=0, dtype=np.float32)
        table /= np.abs(table).max(axis=1, keepdims=True)  # only a row's direction counts
        return np.rint(table * 127).astype(np.int8)

    def _tokens(self, text: str) -> Tokens:
        return np.array(self._tokenizer.encode(text).ids[1:-1] or [self._commonest], np.int64)

    def _rarity(self, tokens: Tokens) -> Vector:
        """A vocabulary lists marks and letters, and then its words from the commonest to the rarest."""
        return np.log(np.maximum(tokens - self._commonest + 6, 2), dtype=np.float32)


def bridge_path(model: str) -> Path:
    """What `training.bridge` fits for a model. Only the default one is shipped."""
    return Path(__file__).with_name(f"bridge-{model.partition('@')[2][:12]}.npy")


def unit(vectors: Vector) -> Vector:
    return vectors / _lengths(vectors)[..., None]


def _lengths(vectors: Vector) -> Vector:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors) + np.float32(1e-18))  # type: ignore[no-any-return]
