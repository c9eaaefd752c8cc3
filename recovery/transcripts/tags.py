"""Recognising the blocks that a client or a wrapper puts around a prompt, under tags that are not listed anywhere.

People write markup too, and losing their words is the worse mistake. So a block is the client's only if it stands on
its own lines at an edge of the message, is named as machinery is, and the rest of the message is not about it.
"""

import re

_NAME = r"[A-Za-z][A-Za-z0-9]{0,30}(?:[-_][A-Za-z0-9]{1,30}){1,5}"  # HTML's own tags, and most XML's, are one word
_OPENING = re.compile(rf"\s*<({_NAME})(?:\s[^<>]{{0,500}})?>")
_CLOSING = re.compile(rf"</({_NAME})>\Z")
_LINE_END = re.compile(r"[ \t\r]*(?:\n|<|\Z)")
_MOST_BLOCKS = 20  # at each edge

# A name is machinery's if its last word is a notice, or if it names both a source and something sent.
_NOTICES = re.compile(r"reminders?|notifications?|notices?|caveats?|preamble|metadata|plugins|skills|memory|memories")
_SOURCES = re.compile(
    r"system|developer|client|host|wrapper|harness|orchestrator|platform|runtime|sandbox|permissions?|ide|editor"
    r"|browser|environment|env|workspace|worktree|session|hooks?|(?:sub)?agents?|plugins?|skills?|apps?|mcp|tools?"
    r"|collaboration|monitor|internal|injected|attached|auto|automated|automatic|scheduled|background"
)
_SENT = re.compile(r"instructions?|context|message|prompt|info|details|state|status|mode|event|feedback|guidance|note")
_ABOUT_MARKUP = re.compile(
    r"\b(?:xml|html|markup|jsx|(?:this|that|these|the above) (?:tag|element|component|snippet|block|template)s?)\b",
    re.IGNORECASE,
)


def without_client_blocks(text: str) -> str:
    """What lies between the client's blocks at the start and at the end of `text`."""
    rest, names = text.strip(), []
    for cut in (_cut_first, _cut_last):
        for _ in range(_MOST_BLOCKS):
            if not (found := cut(rest)):
                break
            names.append(found[0])
            rest = found[1].strip()
    if names and _ABOUT_MARKUP.search(rest) and not any(_addresses_the_model(name) for name in names):
        return text
    return text if any(name in rest for name in names) else rest


def _cut_first(text: str) -> tuple[str, str] | None:
    if not (opening := _OPENING.match(text)) or not _is_machinery(opening[1]):
        return None
    _, closed, rest = text.partition(f"</{opening[1]}>")
    return (opening[1], rest) if closed and (_LINE_END.match(rest) or _addresses_the_model(opening[1])) else None


def _cut_last(text: str) -> tuple[str, str] | None:
    if not (closing := _CLOSING.search(text[-200:])) or not _is_machinery(closing[1]):
        return None
    rest, opened, _ = text.rpartition(f"\n<{closing[1]}")
    introduced = rest.rstrip().endswith((":", "：")) or rest.count("```") % 2  # the person is showing it
    return (closing[1], rest) if opened and not introduced else None


def _words(name: str) -> list[str]:
    return re.split("[-_]", name.lower())


def _is_machinery(name: str) -> bool:
    *first, last = _words(name)
    if first[0] == "app" and last != "context":  # Angular's prefix for components
        return False
    return bool(_NOTICES.fullmatch(last) or (_SENT.fullmatch(last) and any(map(_SOURCES.fullmatch, first))))


def _addresses_the_model(name: str) -> bool:
    """Whether no page or data file would have such a tag."""
    return _words(name)[-1] in ("instruction", "instructions", "reminder", "context")
