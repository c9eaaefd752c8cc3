"""Transcript text as an entry of a handoff, in one length or several."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from recovery.core.sentences import shortened
from recovery.core.text import one_line
from recovery.memory.state.talk import is_bare_reply
from recovery.views import words
from recovery.views.markdown.packing import Offer

if TYPE_CHECKING:
    from recovery.store.working_state import Noted

_SPEAKERS = {"thinking": "agent, thinking", "report": "subagent", "summary": "compaction summary"}
_FILE_LINK = re.compile(r"\[([^\]\n]{1,120})\]\(/[^)\n]{1,300}\)")
_PICK = re.compile(r"\b(?:\d{1,2}|[A-Da-d])\b")
_BLOCK_OPENING = re.compile(r"^(?=#|>|<|[-+*=_] |[-=_*]{3}|```|~~~)")

Wanted = Callable[[str], bool]
Lengths = tuple[tuple[float, int], ...]  # ranks, each with the characters that are offered at it


def bullet(text: str) -> str:
    """Transcript text as one line of a list, unable to open a heading, list, fence or quotation."""
    return "- " + _BLOCK_OPENING.sub(r"\\", one_line(text))


def plain(rank: float, section: str, group: int, texts: list[str], step: float = 0.0) -> Iterator[Offer]:
    for number, text in enumerate(filter(str.strip, texts)):
        yield Offer(rank + step * number, section, (group, number), bullet(text))


def told(entry: Noted) -> str:
    """An account stands bare. What somebody said is a quotation."""
    if entry.source in ("model", "tool"):
        return f"{entry.text} (line {entry.line})"
    return f"{_SPEAKERS.get(entry.source, entry.source)}, line {entry.line}: {words.quoted(entry.text)}"


def sized(entry: Noted, section: str, place: tuple[int, ...], lengths: Lengths, wanted: Wanted) -> Iterator[Offer]:
    outline = entry.source in ("plan", "summary", "report")
    whole = _FILE_LINK.sub(r"\1", entry.text)
    for rank, size in lengths:
        text = whole if entry.source == "model" else shortened(whole, size, outline=outline, wanted=wanted)
        yield Offer(rank, section, place, bullet(told(replace(entry, text=text))))
        if entry.source == "model" or len(whole) <= size:
            return


def or_picked(wanted: Wanted, reply: Noted | None) -> Wanted:
    """Also want the options that a reply such as "2" names."""
    picks = _PICK.findall(reply.text) if reply and reply.source == "user" and is_bare_reply(reply.text) else []
    option = re.compile(rf"\W*(?:option )?(?:{'|'.join(picks)})[.):*]", re.IGNORECASE)
    return (lambda text: wanted(text) or bool(option.match(text))) if picks else wanted
