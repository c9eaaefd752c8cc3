"""Cut a piece out of Markdown so that it still reads as Markdown."""

import re

_FENCE = re.compile(r"^[ \t]*(?:```|~~~)[^`\n]*$", re.MULTILINE)
_WHOLE = re.compile(r"`[^`\n]+`|\*\*[^\n]{1,400}?\*\*|\[[^\[\]\n]+\]\([^\s()]+\)|^[ \t]*\|.*\|[ \t]*$", re.MULTILINE)
_LONGEST_WHOLE = 500


def around(text: str, start: int, end: int, margin: int) -> str:
    """`text[start:end]` and about `margin` characters on each side. No cut splits code, bold, a link or a table's row."""
    left, right = max(start - margin, 0), min(end + margin, len(text))
    if left:
        left = next((found + 1 for gap in "\n " if (found := text.find(gap, left, start)) >= 0), left)
    if right < len(text):
        right = next((found for gap in "\n " if (found := text.rfind(gap, (end + right) // 2, right)) >= 0), right)
    for whole in _WHOLE.finditer(text, text.rfind("\n", 0, left) + 1, right + _LONGEST_WHOLE):
        if whole.start() < right and whole.end() > left and len(whole[0]) <= _LONGEST_WHOLE:
            left, right = min(left, whole.start()), max(right, whole.end())
    fence = "```\n" if len(_FENCE.findall(text, 0, left)) % 2 else ""
    # On a line of its own where the cut is between lines, or it would hide that line's markup.
    opening = "" if not text[:left].strip() else "…\n" if text[left - 1] == "\n" else "…"
    closing = "" if not text[right:].strip() else "\n…" if text[right] == "\n" else "…"
    return fence + opening + text[left:right] + closing
