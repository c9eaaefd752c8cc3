"""Transcript text made safe for a terminal, and fitted to its columns."""

import re
import unicodedata

_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_BREAKS = re.compile(r"\r\n?|[\x85\u2028\u2029]")
# Controls, bidirectional overrides, zero-width padding, lone surrogates and invisible tag characters.
_HIDDEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff"
    "\U000e0000-\U000e007f]"
)
_EMOJI = re.compile(
    "[\U0001f000-\U0001faff\u2600-\u27bf\u2b50-\u2b55\u2b1b\u2b1c\u231a\u231b\u23e9-\u23fa\ufe0f\u20e3]\u200d?"
)
_MARKUP = re.compile(r"^ *+(?:#{1,6} |```.*|\|?[-:| ]{3,}$)|(?<![\w/*])\*\*(?=[\w`])(.+?)\*\*", re.MULTILINE)


def printable(text: str) -> str:
    """`text` without anything that could move the cursor, recolour or reorder it. Newlines stay."""
    return _HIDDEN.sub("", _BREAKS.sub("\n", _ESCAPES.sub("", text))).replace("\t", "    ")


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def prose(markdown: str) -> str:
    """One line, without the headings, fences, rules and bold marks that mean nothing there."""
    return one_line(_MARKUP.sub(r"\1", markdown))


def without_emoji(text: str) -> str:
    return text if text.isascii() else re.sub(r"(?<=\S)  +", " ", _EMOJI.sub("", text))


def columns(text: str) -> int:
    """How many terminal columns `text` takes."""
    return len(text) if text.isascii() else sum(map(_columns_of, text))


def _columns_of(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def _head(text: str, width: int) -> str:
    if text.isascii():
        return text[: max(width, 0)]
    used = 0
    for index, character in enumerate(text):
        used += _columns_of(character)
        if used > width:
            return text[:index]
    return text


def clip(text: str, width: int) -> str:
    """One clean line of at most `width` columns."""
    text = one_line(text)
    return text if _head(text, width) == text else _head(text, width - 1).rstrip() + "…"


def pad(text: str, width: int) -> str:
    return text + " " * (width - columns(text))


def wrap(text: str, width: int, max_lines: int | None = None) -> list[str]:
    """Clean lines of at most `width` columns, broken at spaces where there are any."""
    rest = one_line(text)
    lines: list[str] = []
    while rest:
        if len(lines) + 1 == max_lines:
            return [*lines, clip(rest, width)]
        line = _head(rest, width) or rest[0]
        if rest[len(line) : len(line) + 1] not in ("", " ") and line.rfind(" ") > len(line) // 3:
            line = line[: line.rfind(" ")]
        lines.append(line.rstrip())
        rest = rest[len(line) :].lstrip()
    return lines


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listing(names: list[str], width: int) -> str:
    """As many whole names as fit, and a count of the rest."""
    shown = names[:1]
    for name in names[1:]:
        count = f" and {len(names)} more" if len(shown) + 1 < len(names) else ""
        if columns(", ".join([*shown, name]) + count) > width:
            break
        shown.append(name)
    return ", ".join(shown) + (f" and {len(names) - len(shown)} more" if len(shown) < len(names) else "")
