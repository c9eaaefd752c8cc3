"""Bytes to text, and text that can always become bytes."""

import json


def decode(content: bytes, *, strict: bool = False) -> str:
    """The text of UTF-8, UTF-16 or UTF-32 bytes, without a byte order mark.

    Bad bytes become U+FFFD. With `strict`, they raise UnicodeDecodeError. It is for a file or stream from its start:
    a slice of one, or git's NUL-separated output, could be taken for UTF-16.
    """
    return content.decode(json.detect_encoding(content), "strict" if strict else "replace")


def encodable(text: str) -> str:
    """`text` with "?" for each lone surrogate. JSON, arguments and file names can hold them, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()
