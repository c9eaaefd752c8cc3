"""How often a doc's types agree with blind model labels.

python benchmarks/doc_types.py CLONES    (the repositories of doc_types.tsv, as git directories named OWNER+NAME)
"""

import csv
import sys
from pathlib import Path

from recovery.core.git import git
from recovery.operations.docs.classify import classify


def main(clones: Path) -> None:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as labels:
        docs = list(csv.DictReader(labels, delimiter="\t"))
    agreed = {"article_type": 0, "context_type": 0}
    for doc in docs:
        clone = clones / doc["repo"].replace("/", "+")
        text = git(clone / "repo" if (clone / "repo").is_dir() else clone, "show", f"{doc['commit']}:{doc['path']}")
        if not text:
            sys.exit(f"{clone} lacks {doc['path']}")
        for name, given in zip(agreed, classify(doc["path"], text), strict=True):
            agreed[name] += given == doc[name]
    for name, count in agreed.items():
        print(f"{name}: {count} of {len(docs)} ({count / len(docs):.0%}; target 70%)")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
