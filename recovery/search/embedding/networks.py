"""Runs a model: tokens in, a vector for each token out."""

import json
import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]
Tokens = NDArray[np.int64]


class Onnx:
    def __init__(self, weights: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._model = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._model.get_inputs()]

    def run(self, texts: Tokens) -> Vector:
        inputs = {"input_ids": texts, "attention_mask": np.ones_like(texts), "token_type_ids": np.zeros_like(texts)}
        return np.asarray(self._model.run(None, {name: inputs[name] for name in self._inputs})[0], np.float32)


class Bert:
    """For a model that is published without ONNX. The weights are mapped, so only the words in use take memory."""

    def __init__(self, weights: Path, config: Path) -> None:
        settings = json.loads(config.read_bytes())
        if (settings.get("model_type"), settings.get("hidden_act")) != ("bert", "gelu"):
            raise ValueError("it is not a BERT model")
        self._layers, self._heads = settings["num_hidden_layers"], settings["num_attention_heads"]
        self._tensors = _mapped(weights)
        self.word_vectors = self._tensors["embeddings.word_embeddings.weight"]

    def run(self, texts: Tokens) -> Vector:
        places = self._tensors["embeddings.position_embeddings.weight"][: texts.shape[1]]
        sentence = self._tensors["embeddings.token_type_embeddings.weight"][0]
        state = self._norm("embeddings", self.word_vectors[texts] + places + sentence)
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            attended = self._dense(f"{layer}.attention.output.dense", self._attend(f"{layer}.attention.self", state))
            state = self._norm(f"{layer}.attention.output", state + attended)
            wide = self._dense(f"{layer}.intermediate.dense", state)
            wide *= 0.5 + 0.5 * np.tanh(wide * (0.7978846 + 0.0356774 * wide * wide))  # GELU
            state = self._norm(f"{layer}.output", state + self._dense(f"{layer}.output.dense", wide))
        return state

    def _attend(self, name: str, state: Vector) -> Vector:
        query, key, value = (
            self._dense(f"{name}.{part}", state).reshape(*state.shape[:2], self._heads, -1).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: Vector = (shares / shares.sum(axis=-1, keepdims=True)) @ value
        return mixed.swapaxes(1, 2).reshape(state.shape)

    def _dense(self, name: str, state: Vector) -> Vector:
        return state @ self._tensors[f"{name}.weight"].T + self._tensors[f"{name}.bias"]

    def _norm(self, name: str, state: Vector) -> Vector:
        scaled: Vector = (state - state.mean(-1, keepdims=True)) / np.sqrt(state.var(-1, keepdims=True) + 1e-12)
        return scaled * self._tensors[f"{name}.LayerNorm.weight"] + self._tensors[f"{name}.LayerNorm.bias"]


def _mapped(path: Path) -> dict[str, Vector]:
    """A safetensors file is the length of a JSON table, the table, and the numbers. Its library would copy them."""
    data = np.asarray(np.memmap(path, np.uint8, "r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {
        name: data[start:][slice(*entry["data_offsets"])].view("<f4").reshape(entry["shape"])
        for name, entry in json.loads(data[8:start].tobytes()).items()
        if entry.get("dtype") == "F32"
    }
