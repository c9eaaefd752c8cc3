"""Which embedding models are in use, and which one reads a text. Imports nothing heavy."""

import os
import re
from typing import NamedTuple

from recovery.core.config import NO_MODEL, ConfigError, load_config, pinned_model
from recovery.core.ids import digest

MULTILINGUAL_VARIABLE = "RECOVER_MULTILINGUAL_MODEL"

_BEYOND_LATIN = re.compile(r"[^\x00-\u024f\u1e00-\u1eff]")
_OTHER_SCRIPT = 0.12  # of the letters: talk of code in any language is full of English names


class Models(NamedTuple):
    """Each is OWNER/NAME@REVISION."""

    main: str
    multilingual: str | None

    def for_text(self, text: str) -> str:
        return self.multilingual if self.multilingual and other_script(text) > _OTHER_SCRIPT else self.main


def models() -> Models:
    config = load_config()
    try:
        second = pinned_model(os.environ.get(MULTILINGUAL_VARIABLE) or config.multilingual_model, optional=True)
    except ValueError as error:
        raise ConfigError(f"{MULTILINGUAL_VARIABLE} {error}. Correct it and run again.") from None
    return Models(config.embedding_model, None if second == NO_MODEL else second)


def models_stamp() -> str:
    return digest(*models())


def other_script(text: str) -> float:
    """The share of its letters that are not Latin."""
    other = 0 if text.isascii() else sum(map(str.isalpha, _BEYOND_LATIN.findall(text)))
    return other / sum(map(str.isalpha, text)) if other else 0.0
