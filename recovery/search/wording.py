"""Forms of words and names that the index and a query must derive alike."""

import re

from extractors.letters import plain

# The first test only saves time: it turns most words down in one pass.
_CAMEL_NAME = re.compile(r"\b(?=[A-Za-z0-9][a-z0-9]*+[A-Z])[A-Za-z0-9]*(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2})[A-Za-z0-9]*")
_CAMEL_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HASH = re.compile(r"\b(?=[a-f]*\d)([0-9a-f]{7})[0-9a-f]+\b")
_HANGUL_PAIR = re.compile(r"(?=([\uac00-\ud7af]{2}))")
_LETTERS = re.compile(r"\w+")
_PATH = re.compile(r"(?<![\w./\\-])[\w./\\-]*\w\.[A-Za-z][a-z0-9]{0,5}\b", re.ASCII)


def with_parts(text: str) -> str:
    """The text, then what the index's tokenizer misses: words in camelCase, short hashes, Korean stems, plain spellings."""
    parts = [part for name in dict.fromkeys(_CAMEL_NAME.findall(text)) for part in _CAMEL_PART.findall(name)]
    parts += _HASH.findall(text) + _HANGUL_PAIR.findall(text)
    if not text.isascii():
        parts += [spelt for word in dict.fromkeys(text.split()) if not word.isascii() and (spelt := _respelt(word))]
    return f"{text}\n{' '.join(parts)}" if parts else text


def _respelt(word: str) -> str:
    """Empty if only its punctuation would change."""
    return plain(word) if _LETTERS.findall(plain(word)) != _LETTERS.findall(word) else ""


def paths_in(text: str) -> list[str]:
    return _PATH.findall(text)


def path_key(path: str) -> str:
    """A slash at each end, so that a substring test matches whole names only."""
    return "/" + "".join(f"{name}/" for name in re.split(r"[/\\]", path) if name not in ("", "."))


def agent_key(name: str) -> str:
    """The same for `Claude Code` and `claude-code`."""
    return re.sub(r"[\W_]+", "", name.casefold())
