"""What in a record or a text may be conversation. Only what is named as machinery is ruled out, so the unknown counts."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from recovery.transcripts.decoding.values import as_object

Place = tuple[str, ...]  # the types and keys that lead to a string

SHORTEST = 12
FEWEST_WORDS = 4

_MACHINERY = re.compile(
    r"(?:tool|function|call|command|exec|execution|shell|bash|terminal|stdout|stderr|output|input|argument|arg|result"
    r"|patch|diff|edit|file|attachment|attached|snapshot|progress|hook|system|developer|instruction|context|environment"
    r"|meta|metadata|error|warning|info|title|usage|todo|replacement|reference|citation|variable|skill|mcp|permission"
    r"|approval|search|web|code|detail|notification|reminder|schema|config|setting|rule|memory"
    r"|subject|description|summary)s?"
)
_SPEECH = re.compile(r"(?:input|output) text|(?:user|human) input|(?:agent|assistant|model) output")
_LEFT_OUT = re.compile(r"(?:is)?_?(?:meta|synthetic|hidden|ignored)", re.IGNORECASE)
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_TYPE_KEYS = ("type", "subtype", "kind", "role", "sender", "content_type")
_LONGEST_NAME = 60
_DEEPEST = 30

# Scripts without spaces have a word in about every character.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s!-/:-@\[-`{{-~\u2000-\u2bff\U0001f000-\U0001faff·{_UNSPACED}]+")
_CODE_SIGN = re.compile(r"[0-9#$%&()+/;<=>@\[\\\]^_{|}~]")
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,60}+)(?:\s[^<>]{0,500}+)?>")
# A quotation, a terminal's frame or result, a comment, a notice in brackets, a call, or a slash command.
_NOT_SAID = re.compile(r"[>\u2500-\u259f⎿※✻✔☐☒]|<!--|\[[^\]]*+\] ?\w*+:?$|\W*+\w++\(|[# ]*+/\w")
_FENCE = re.compile(r"[ \t]*+(`{3,}+|~{3,}+)([^`]*+)$")


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def strings_in(value: Any, place: Place = ()) -> Iterator[tuple[str, Place]]:
    """The strings of a JSON object or array that could be sentences."""
    if len(place) > _DEEPEST:
        return
    members: Iterable[tuple[Any, Any]]
    if isinstance(value, dict):
        for key in _TYPE_KEYS:
            if isinstance(kind := value.get(key), str):
                if _is_machinery(kind[:_LONGEST_NAME]):
                    return
                place += (f"{key}={kind}",)
        if any(_LEFT_OUT.fullmatch(str(key)) for key, flag in value.items() if flag is True):
            return
        members = value.items()
    else:
        members = (("", child) for child in value)
    for key, child in members:
        if not isinstance(key, str):  # a reader may build its own records
            continue
        if isinstance(child, str):
            if len(child) >= SHORTEST and (" " in child or not child.isascii()) and not _is_machinery(key):
                inner = as_object(child)
                yield from strings_in(inner, (*place, key)) if inner else [(child, (*place, key))]
        elif child and isinstance(child, (dict, list)) and not _is_machinery(key):
            yield from strings_in(child, (*place, key))


def prose_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that read as sentences, counted from 0. Code and the machinery's tagged blocks do not."""
    fence = ""
    for number, line in enumerate(_without_machinery(text).split("\n")):
        if marker := _FENCE.match(line):
            closes = marker[1].startswith(fence) and not marker[2].strip()
            fence = marker[1] if not fence else "" if closes else fence
        elif not fence and not line.startswith(("    ", "\t")) and _is_sentence(line.strip()[:1000]):
            yield number, line.strip()


def _is_sentence(line: str) -> bool:
    if len(line) < SHORTEST or _NOT_SAID.match(line):
        return False
    return len(_CODE_SIGN.findall(line)) * 8 < len(line) and len(words(line)) >= FEWEST_WORDS


def _without_machinery(text: str) -> str:
    """With as many lines. A block that is never closed hides nothing."""
    tags = list(_TAG.finditer(text))
    last_closing = {tag[2]: tag.start() for tag in tags if tag[1]}
    parts, position, inside = [], 0, ""
    for tag in tags:
        if not inside:
            parts.append(text[position : tag.start()])
            position = tag.start()
            if not tag[1] and last_closing.get(tag[2], 0) > position and _is_machinery(tag[2]):
                inside = tag[2]
        elif tag[1] and tag[2] == inside:
            inside = ""
        if not inside:
            parts.append(" " + "\n" * text.count("\n", position, tag.end()))
            position = tag.end()
    return "".join([*parts, text[position:]])


@lru_cache(maxsize=4096)
def _is_machinery(name: str) -> bool:
    parts = [word.lower() for word in _NAME_WORD.findall(name)]
    return any(map(_MACHINERY.fullmatch, parts)) and not _SPEECH.fullmatch(" ".join(parts))
