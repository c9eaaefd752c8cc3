"""Shortening text between words, so that redaction never meets half a secret."""

import re

from recovery.transcripts.error_lines import ERROR, FAILED_TEST

GAP = "…"
_BLOB = re.compile(r"(?<![!-~])[!-~]{1000,}")  # base64, minified code
_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
_SPACE = re.compile(r"\s")
_KEY_END = re.compile(r"-----END [A-Z ]{0,40}PRIVATE KEY[A-Z ]{0,40}-----")
_KEY_BEGIN = re.compile(r"-----BEGIN [A-Z ]{0,40}PRIVATE KEY")
_KEY_BYTES = 16_000
_ERROR_LINES, _ERROR_LINE_CHARS, _LINES_SEARCHED = 6, 300, 5000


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


def clip_output(text: str, limit: int, *, failed: bool) -> str:
    """As `clip_middle`, with a few whole lines from between: those that name a failed test, then a failure's errors."""
    clipped = clip_middle(text, limit)
    head, gap, tail = f"\n{clipped}\n".partition(f"\n{GAP}\n")
    if len(text) <= limit or not gap or not (failed or "FAIL" in text or "(fail)" in text or "✕" in text):
        return clipped
    lines = [line for line in dict.fromkeys(text.split("\n")[:_LINES_SEARCHED]) if len(line) <= _ERROR_LINE_CHARS]
    errors = [line for line in lines if ERROR.search(line)] if failed else []
    wanted = dict.fromkeys(line for line in (*filter(FAILED_TEST.match, lines), *errors) if line.strip() not in clipped)
    kept = sorted(list(wanted)[:_ERROR_LINES], key=lines.index)
    return gap.join([head, *kept, tail]).strip()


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
