"""Shortening text between words, so that redaction never meets half a secret."""

import re

GAP = "…"
_BLOB = re.compile(r"(?<![!-~])[!-~]{1000,}")  # base64, minified code
_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
_SPACE = re.compile(r"\s")
_KEY_END = re.compile(r"-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----")
_KEY_BEGIN = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY")
_KEY_BYTES = 16_000


def clip_line(text: str, limit: int) -> str:
    """The start of `text`, on one line."""
    if len(text) > limit:
        text = f"{_head(text, limit)} {GAP}"
    return " ".join(text.split())


def clip_middle(text: str, limit: int) -> str:
    """The start and the end of `text`: a command's verdict usually comes last."""
    if len(text) > limit:
        text = f"{_head(text, limit // 2)}\n{GAP}\n{_tail(text, limit // 2)}"
    return f" {GAP} ".join(without_blobs(text.strip()))


def without_blobs(text: str) -> list[str]:
    """The parts of `text` around any encoded data."""
    return [part for piece in _BLOB.split(text) if (part := piece.strip())] if len(text) >= 1000 else [text]


def _head(text: str, limit: int) -> str:
    words = _LAST_SPACE.match(text, 0, limit + 1)
    head = words[0] if words else ""
    # A private key holds whitespace, and is only recognisable whole.
    for key in _KEY_BEGIN.finditer(head):
        if not _KEY_END.search(head, key.end()):
            return head[: key.start()].rstrip()
    return head.rstrip()


def _tail(text: str, limit: int) -> str:
    space = _SPACE.search(text, len(text) - limit - 1)
    if space is None:
        return ""
    start = space.end()
    for key in _KEY_BEGIN.finditer(text, max(0, start - _KEY_BYTES)):
        if key.start() < start:
            end = _KEY_END.search(text, key.end())
            start = max(start, end.end() if end else len(text))
    # Nor is a value recognisable without the name before it, so start on a new line.
    newline = text.find("\n", start - 1)
    return text[newline + 1 :] if newline >= 0 else ""
