"""Cutting a text into messages at their labels, though its code fences may not balance."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from recovery.transcripts.readers.text_lines import FENCE, Line

MAX_QUOTED_LABELS = 200  # in one code block

Finder = Callable[[Sequence[Line], int], re.Match[str] | None]


class Message(NamedTuple):
    name: str  # in lower case; empty for what precedes the first label
    label: str
    lines: list[Line]  # the first is the rest of the label's line


class Marker(NamedTuple):
    at: int  # in the lines that it was found in
    marks: str
    opens: bool  # it cannot be the end of a block


def split(lines: Sequence[Line], label_at: Finder, fenced: bool = True) -> list[Message]:
    """`label_at` gives a line's label, with a group `name`. One inside a code block is only a quotation."""
    labels = {index: label for index in range(len(lines)) if (label := label_at(lines, index))}
    messages = [Message("", "", [])]
    for index, (number, text) in enumerate(lines):
        if label := labels.get(index):
            messages.append(Message(label["name"].lower(), label[0], []))
        messages[-1].lines.append((number, text[label.end() :] if label else text))
    return list(_rejoined(messages)) if fenced else messages


def above(lines: Sequence[Line], index: int) -> str:
    """The nearest of the three lines above that is not blank."""
    return next((text for _, line in reversed(lines[max(0, index - 3) : index]) if (text := line.strip())), "")


def code_blocks(lines: Sequence[Line]) -> Iterator[tuple[int, int]]:
    """Where each outermost block opens and closes. One that never closes runs to the end."""
    stack: list[str] = []
    start = 0
    for marker in _markers(lines):
        start = start if stack else marker.at
        if not _follow(stack, [marker]):
            yield start, marker.at
    if stack:
        yield start, len(lines)


def _rejoined(messages: list[Message]) -> Iterator[Message]:
    """A block that a label cuts in two leaves both halves unbalanced. With no second half, it was never closed."""
    markers = [list(_markers(message.lines)) for message in messages]
    left_open = [_follow([], each) for each in markers]
    index = 0
    while index < len(messages):
        first = last = index
        if stack := left_open[index]:
            for later in range(index + 1, min(index + MAX_QUOTED_LABELS, len(messages))):
                if left_open[later] and any(marker.marks.startswith(stack[0]) for marker in markers[later]):
                    last = index if _follow([*stack], markers[later]) else later
                    break
        for quoted in messages[first + 1 : last + 1]:
            (number, rest), *others = quoted.lines
            messages[first].lines.extend([(number, quoted.label + rest), *others])
        yield messages[first]
        index = last + 1


def _markers(lines: Sequence[Line]) -> Iterator[Marker]:
    for index, (_, text) in enumerate(lines):
        if fence := FENCE.match(text):
            before = lines[index - 1][1].rstrip() if index else ""
            after = lines[index + 1][1].strip() if index + 1 < len(lines) else ""
            introduced = bool(after) and (not before or before.endswith(":"))
            yield Marker(index, fence[1], introduced or bool(fence[2].strip()))


def _follow(stack: list[str], markers: Sequence[Marker]) -> list[str]:
    """The blocks that are open after `markers`. Exporters nest blocks without lengthening the outer fence."""
    for marker in markers:
        if not stack or (marker.opens and marker.marks.startswith(stack[-1])):
            stack.append(marker.marks)
        elif marker.marks.startswith(stack[-1]):
            stack.pop()
    return stack
