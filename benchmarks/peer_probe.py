"""What peer.py must do inside a tool's own Python. Takes a job's name, and its arguments as JSON on stdin."""

import json
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

HITS = 5
MODEL_FILES = "onnx/model.onnx config.json special_tokens_map.json tokenizer_config.json tokenizer.json vocab.txt"


def prepare_peer() -> str:
    """Put MiniLM where Chroma looks for it, so that no download is timed. Returns MemPalace's version."""
    from importlib.metadata import version

    from huggingface_hub import hf_hub_download

    folder = Path.home() / ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx"
    folder.mkdir(parents=True, exist_ok=True)
    for name in MODEL_FILES.split():
        if not (target := folder / Path(name).name).exists():
            shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", name), target)
    return version("mempalace")


def unparsed_by_peer(folder: str) -> dict[str, str]:
    """The files in which MemPalace's own readers find no conversation, and what it does with each."""
    from mempalace.normalize import UnparsedCodexTranscriptError, normalize

    fates = {}
    for path in Path(folder).iterdir():
        try:
            if normalize(str(path)).strip() == path.read_text(encoding="utf-8-sig", errors="replace").strip():
                fates[path.name] = "mined as raw text"
        except UnparsedCodexTranscriptError:
            fates[path.name] = "refused"
    return fates


def chunks_of_peer(palace: str) -> dict[str, int]:
    """How many chunks the palace holds of each file."""
    from mempalace.palace import get_collection

    stored = get_collection(palace, create=False, read_only=True).get(include=["metadatas"])
    return Counter(Path(chunk["source_file"]).name for chunk in stored["metadatas"])


def ask_peer(queries: list[str], palace: str, strategy: str) -> list[dict[str, Any]]:
    from mempalace.searcher import search_memories

    def ask(query: str) -> list[dict[str, Any]]:
        found = search_memories(query, palace_path=palace, n_results=HITS, candidate_strategy=strategy)
        if "error" in found:
            sys.exit(found["error"])
        return [{"transcript": hit["source_file"], "text": hit["text"]} for hit in found["results"]]

    return _timed(ask, queries)


def ask_recover(queries: list[str]) -> list[dict[str, Any]]:
    import recovery

    def ask(query: str) -> list[dict[str, Any]]:
        return [result.model_dump(mode="json") for result in recovery.search(query, limit=HITS).results]

    return _timed(ask, queries)


def _timed(ask: Callable[[str], list[dict[str, Any]]], queries: list[str]) -> list[dict[str, Any]]:
    ask("why was the first approach dropped")  # loads the model and opens the store
    answers = []
    for query in queries:
        wall, cpu = time.perf_counter(), time.process_time()
        hits = ask(query)
        answers.append({"hits": hits, "wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu})
    return answers


if __name__ == "__main__":
    job = {job.__name__: job for job in (prepare_peer, unparsed_by_peer, chunks_of_peer, ask_peer, ask_recover)}[
        sys.argv[1]
    ]
    with redirect_stdout(sys.stderr):
        result = job(**json.load(sys.stdin))
    print(json.dumps(result))
