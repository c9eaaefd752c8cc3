"""Fit the linear map that takes a text's bag of word vectors to about the vector that the model would give it.

usage: python -m training.bridge, with RECOVER_HOME set to a store of the training sessions
"""

import numpy as np

from recovery.search.embedding import load_embedder
from recovery.search.embedding.embedder import bridge_path
from recovery.search.index.rows import rows_of
from recovery.store import records

EVERY = 9  # of the rows, one is read
SHRINKAGE = 1.0


def main() -> None:
    embedder, notes = load_embedder(None, "network", "word_vectors")
    if not embedder:
        raise SystemExit(" ".join(notes))
    stored = filter(None, map(records.load, sorted(records.session_ids())))
    texts = [row.text for record in stored for row in rows_of(record)][::EVERY]
    bags = np.array([[*embedder.bag(text), 1] for text in texts])
    vectors = np.array([embedder.read(text).vector for text in texts])
    bridge = np.linalg.solve(bags.T @ bags + SHRINKAGE * np.eye(bags.shape[1]), bags.T @ vectors)
    np.save(bridge_path(embedder.model), bridge.astype(np.float16))
    print(f"fitted on {len(texts)} rows")


if __name__ == "__main__":
    main()
