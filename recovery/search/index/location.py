"""Where the search index is, and whether anything that it depends on has changed. Imports nothing heavy."""

import os
from pathlib import Path

from recovery.core.files import stamp
from recovery.core.home import cache_folder
from recovery.core.ids import digest
from recovery.search.embedding_models import models_stamp
from recovery.store.passages import PASSAGES_VERSION

# Raise this when the columns, the tokenizer or the making of vectors change: a new index is then built.
INDEX_VERSION = 5
INDEX_NAME = f"index-{INDEX_VERSION}.{PASSAGES_VERSION}"


def other_indexes() -> list[Path]:
    """The folders of other versions' indexes, and what an interrupted rebuild left."""
    return [folder for folder in cache_folder(INDEX_NAME).parent.glob("*index-*") if folder.name != INDEX_NAME]


def index_stamp() -> str:
    return digest(INDEX_NAME, models_stamp(), _tree_stamp(cache_folder(INDEX_NAME)))


def _tree_stamp(folder: Path) -> str:
    paths = sorted(os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)  # noqa: PTH118
    return digest(*((path, stamp(Path(path))) for path in paths))
