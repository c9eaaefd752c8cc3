"""Secrets become `[REDACTED:kind]`. Hooks call this, so it imports next to nothing."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from recovery.core.config import load_config
from recovery.core.redaction.by_company import accompanied_secrets, chained_secrets
from recovery.core.redaction.by_name import named_secrets
from recovery.core.redaction.by_place import placed_secrets
from recovery.core.redaction.by_shape import Span, private_keys, tokens

__all__ = ["redact", "redactor", "secrets_in"]

_MARKER = re.compile(r"(\[REDACTED:[a-z-]+\])")
# An id, a name or a time, as most of a transcript's strings are. It has no context, so only its shape can tell.
_ONE_WORD = re.compile(rb"[\w.-]++(?::\d\d:[\d.]++Z?)?")
_PATIENCE = 4  # rounds; then a chain of secrets is taken whole, since a round for each link is quadratic
_SHORTEST = 8  # no built-in rule fits less text


def redact(text: str) -> str:
    """`text` without its secrets, and with as many newlines. Raises `ConfigError` if the user's patterns are bad."""
    return redactor()(text)


def redactor() -> Callable[[str], str]:
    """`redact` for many strings: the config file is read once."""
    return partial(_redact, load_config().redact_patterns)


def secrets_in(texts: list[str]) -> set[str]:
    """The values that redaction takes out of these texts."""
    patterns = load_config().redact_patterns
    return {text[start:end] for text in texts for start, end, _ in _find(patterns, text)}


def _redact(patterns: tuple[re.Pattern[str], ...], text: str) -> str:
    # Taking one secret out can lay bare a neighbour, so stop only when nothing more is found.
    rounds = 0
    while spans := _find(patterns, text):
        if (rounds := rounds + 1) > _PATIENCE:
            spans += chained_secrets(text, spans)
        if (redacted := _replace(text, spans)) == text:
            break
        text = redacted
    return text


def _find(patterns: tuple[re.Pattern[str], ...], text: str) -> list[Span]:
    spans: list[Span] = []
    if len(text) >= _SHORTEST:
        narrow = text.encode("ascii", "replace")  # a byte a character: quick to search, and offsets hold
        spans += tokens(text, narrow)
        if not _ONE_WORD.fullmatch(narrow):
            spans += private_keys(text)
            lower = narrow.lower().decode("ascii")
            spans += placed_secrets(text, lower)
            spans += named_secrets(text, lower)
            spans += accompanied_secrets(text, narrow, tuple(spans))
    if patterns:
        spans += _custom(patterns, text)
    if spans and "[REDACTED:" in text:  # a marker is never cut into, or redaction would not end
        inside = {at for marker in _MARKER.finditer(text) for at in range(marker.start() + 1, marker.end())}
        spans = [span for span in spans if span[0] not in inside and span[1] not in inside]
    return spans


def _custom(patterns: tuple[re.Pattern[str], ...], text: str) -> Iterator[Span]:
    start = 0
    for number, piece in enumerate(_MARKER.split(text)):
        if number % 2 == 0:  # between markers
            for pattern in patterns:
                for match in pattern.finditer(piece):
                    if match[0].strip():
                        yield start + match.start(), start + match.end(), "custom"
        start += len(piece)


def _replace(text: str, spans: list[Span]) -> str:
    """Spans that overlap become one marker, of the kind that starts first or was found first."""
    parts, done = [], 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if start >= done:
            parts += [text[done:start], f"[REDACTED:{kind}]"]
        if end > done:
            parts.append("\n" * text.count("\n", max(start, done), end))
            done = end
    return "".join([*parts, text[done:]])
