"""JSON Lines as a crash leaves them: whatever is intact is kept, and each loss is reported."""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, BinaryIO, NamedTuple

import orjson

from recovery.transcripts.decoding.document import SURROGATE
from recovery.transcripts.decoding.limits import LINE_TOO_LONG, MAX_LINE_BYTES, MAX_RECORD_DEPTH, TOO_DEEP
from recovery.transcripts.decoding.values import Json as Json
from recovery.transcripts.decoding.values import as_object as as_object
from recovery.transcripts.decoding.values import as_objects as as_objects
from recovery.transcripts.decoding.values import as_text as as_text
from recovery.transcripts.session import Damage

MAX_REJOINED_LINES = 200
MAX_SALVAGE_ATTEMPTS = 200

_LENIENT = json.JSONDecoder(strict=False)  # allows raw newlines and tabs in strings
_NOT_BRACKETS = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++')
_GAP = re.compile(r"[\s,]+")
_OBJECT_START = re.compile(r'\{\s*"')


class Record(NamedTuple):
    line: int
    offset: int  # of the line, in bytes
    data: Json


class RawLine(NamedTuple):
    number: int
    offset: int
    raw: bytes


def read_records(stream: BinaryIO, damage: list[Damage]) -> Iterator[Record]:
    broken: list[RawLine] = []  # neighbouring bad lines may be one record
    for line in read_lines(stream, damage):
        try:
            data = orjson.loads(line.raw)
        except orjson.JSONDecodeError:
            data = None
        if isinstance(data, dict):
            if broken:
                yield from _repair(broken, damage)
                broken = []
            yield Record(line.number, line.offset, data)
        elif broken or line.raw.strip():
            broken.append(line)
            if len(broken) >= MAX_REJOINED_LINES or line.offset - broken[0].offset > MAX_LINE_BYTES:
                yield from _repair(broken, damage)
                broken = []
    yield from _repair(broken, damage)


def read_lines(stream: BinaryIO, damage: list[Damage]) -> Iterator[RawLine]:
    number = offset = 0
    while raw := stream.readline(MAX_LINE_BYTES):
        number += 1
        start, offset = offset, offset + len(raw)
        if len(raw) == MAX_LINE_BYTES and not raw.endswith(b"\n"):
            damage.append(Damage(number, LINE_TOO_LONG, start))
            while raw and not raw.endswith(b"\n"):
                raw = stream.readline(1 << 20)
                offset += len(raw)
        else:
            yield RawLine(number, start, raw.removeprefix(codecs.BOM_UTF8))


def _repair(lines: list[RawLine], damage: list[Damage]) -> Iterator[Record]:
    index = 0
    while index < len(lines):
        line = lines[index]
        try:
            if _is_too_deep(line.raw):
                raise RecursionError
            found, problem = _salvage(line.raw)
            rejoined = _rejoin(lines[index:]) if problem else None
        except RecursionError:
            found, problem, rejoined = [], TOO_DEEP, None
        if rejoined:
            data, count = rejoined
            yield Record(line.number, line.offset, data)
            index += count
            continue
        if problem:
            damage.append(Damage(line.number, problem, line.offset))
        yield from (Record(line.number, line.offset, data) for data in found)
        index += 1


def _is_too_deep(raw: bytes) -> bool:
    """Counted here, since how deep `json` goes before it gives up depends on the version of Python."""
    if raw.count(b"{") + raw.count(b"[") <= MAX_RECORD_DEPTH:
        return False
    depths = accumulate(1 if bracket in b"[{" else -1 for bracket in _NOT_BRACKETS.sub(b"", raw))
    return any(depth > MAX_RECORD_DEPTH for depth in depths)


def _rejoin(lines: list[RawLine]) -> tuple[Json, int] | None:
    """A record that raw newlines spread over several lines, and how many it takes."""
    if len(lines) < 2 or not lines[0].raw.startswith(b"{"):
        return None
    text = b"".join(line.raw for line in lines).decode(errors="replace")
    if parsed := _object_at(text, 0):
        data, end = parsed
        if (newlines := text.count("\n", 0, end)) and not text[end:].partition("\n")[0].strip():
            return data, newlines + 1
    return None


def _salvage(raw: bytes) -> tuple[list[Json], str]:
    """The whole records in one bad line, and what was lost, if anything."""
    problem = ""
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        text, problem = raw.decode(errors="replace"), "invalid UTF-8"
    found: list[Json] = []
    for piece in re.split("\0+", text):
        records, whole = _split_glued(piece.strip(), terminated=piece.endswith("\n"))
        found += records
        if not whole:
            problem = "partial record beside a whole one" if records else "unreadable line"
    if "\0" in text:
        problem = "NUL bytes in place of data"
    elif problem and not found and not raw.endswith(b"\n"):
        problem = "torn last line"
    return found, problem


def _split_glued(text: str, terminated: bool) -> tuple[list[Json], bool]:
    """Records written with no newline between them, and whether they account for all of `text`."""
    found = []
    position = 0
    while parsed := _object_at(text, position):
        found.append(parsed[0])
        position = gap.end() if (gap := _GAP.match(text, parsed[1])) else parsed[1]
    if position == len(text):
        return found, True
    # After a stub, the next record runs to the end of the line; the stub's own inner objects stop short.
    for _ in range(MAX_SALVAGE_ATTEMPTS):
        start = _OBJECT_START.search(text, position + 1)
        if start is None:
            break
        position = start.start()
        if parsed := _object_at(text, position):
            data, end = parsed
            # A line torn just after an inner object looks the same, but has no newline.
            if end == len(text) and (terminated or text[:position].rstrip()[-1:] not in ":[,"):
                return [*found, data], False
            position = end - 1
    return found, False


def _object_at(text: str, start: int) -> tuple[Json, int] | None:
    if not text.startswith("{", start):
        return None
    try:
        data, end = _LENIENT.raw_decode(text, start)
        return _without_surrogates(data), end
    except ValueError:
        return None


def _without_surrogates(value: Any) -> Any:
    if isinstance(value, str):
        return SURROGATE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {_without_surrogates(key): _without_surrogates(child) for key, child in value.items()}
    if isinstance(value, list):
        return [_without_surrogates(child) for child in value]
    return value


def first_text(data: Json, *keys: str) -> str:
    return next((value for key in keys if (value := as_text(data.get(key)))), "")
