"""Change one value in a JSON text, and leave every other character, comments included, where it was."""

import json
import re
from typing import Any, NamedTuple

Place = tuple[str | int, ...]

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int  # of its key, if it has one
    value: int
    end: int


def parse(text: str) -> Any:
    return json.loads(_without_comments(text), object_pairs_hook=_unique) if text.strip() else {}


def put(text: str, place: Place, value: object) -> str:
    """Replace the value at `place`, or add it to the object or array above."""
    text = text if text.strip() else "{}\n"
    opening, members, closing = _container(_without_comments(text), place[:-1])
    step = found[1] if (found := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "
    newline = "\n" + step * len(place)
    written = json.dumps(value, indent=step, ensure_ascii=False).replace("\n", newline)
    for member in members:
        if member.key == place[-1]:
            return text[: member.value] + written + text[member.end :]
    label = f"{json.dumps(place[-1])}: " if text[opening] == "{" else ""
    last = len(text[:closing].rstrip())
    if not members:
        return text[:last] + newline + label + written + newline.removesuffix(step) + text[closing:]
    comma = members[-1].end
    return text[:comma] + "," + text[comma:last] + newline + label + written + text[last:]


def drop(text: str, place: Place) -> str:
    plain = _without_comments(text)
    _, members, _ = _container(plain, place[:-1])
    index = [member.key for member in members].index(place[-1])
    start, end = len(text[: members[index].start].rstrip()), members[index].end
    if text[start - 1] != plain[start - 1] and not text.startswith(("\n", ",\n"), end):
        start = members[index].start  # the line break ends a comment
    if len(members) == 1:
        return text[:start] + text[end:]
    if index + 1 < len(members):
        comma = plain.index(",", end)
        return text[:start] + text[end:comma] + text[comma + 1 :]
    comma = plain.index(",", members[index - 1].end)
    return text[:comma] + text[comma + 1 : start] + text[end:]


def _without_comments(text: str) -> str:
    """Of the same length, so that offsets hold for both."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice")
    return members


def _container(plain: str, place: Place) -> tuple[int, list[_Member], int]:
    """Where the object or array at `place` opens, what it holds, and where it closes."""
    if place:
        opening = next(member.value for member in _container(plain, place[:-1])[1] if member.key == place[-1])
    else:
        opening = _skip(plain, 0)
    members: list[_Member] = []
    start = _skip(plain, opening + 1)
    while plain[start] not in "]}":
        key, after_key = _DECODER.raw_decode(plain, start) if plain[opening] == "{" else (len(members), start)
        value = _skip(plain, after_key)
        members.append(_Member(key, start, value, _DECODER.raw_decode(plain, value)[1]))
        start = _skip(plain, members[-1].end)
    return opening, members, start


def _skip(plain: str, offset: int) -> int:
    gap = _GAP.match(plain, offset)
    return gap.end() if gap else offset
