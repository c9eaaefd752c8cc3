"""A streaming JSON parser that notes each value's line and reads on past damage. No library does both."""

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from recovery.transcripts.decoding.limits import LINE_TOO_LONG, MAX_DEPTH, MAX_LINE_BYTES, MAX_LISTED_DAMAGE, TOO_DEEP
from recovery.transcripts.decoding.numbered_json import Node, at_line
from recovery.transcripts.session import Damage

CHUNK_BYTES = 1 << 20
LOST_KEY = ""  # holds a value whose name was destroyed

_STRING = r'"(?:[^"\\\n\0]++|\\.)*+"'
_KEY = r'"[\w$.-]{1,80}"[ \t]*:'
_TOKEN = re.compile(
    rf"[ \t\r\n,]*+(?:(?P<string>{_STRING})(?:\s*+(?P<key>:)|(?=\s*+(?:[,\]}}]|\Z))|(?=[ \t\r]*\n))|(?P<open>[\[{{])|(?P<close>[\]}}])"
    r"|(?P<scalar>-?\d{1,400}(?:\.\d+)?(?:[eE][-+]?\d+)?|true|false|null|NaN|-?Infinity)(?=[\s,\]}]))?"
)
_OPEN_STRING = re.compile(r'"(?:[^"\\\n\0]++|\\.)*+\\?\Z')
_INDENT = re.compile(r'\n([ \t]+)["{}\]]')
_SOUND_LINE = re.compile(rf'\n([ \t]*+)(?=(?P<member>{_KEY})|(?P<closer>[\]}}]),?\r?$|[\[{{]\r?$|\{{")', re.MULTILINE)
_NEXT_INDENT = re.compile(r"[^\n]*\n(?:[ \t\r]*\n)*([ \t]*)")
_MEMBER = re.compile(rf"([{{,])\s*({_KEY})")
_LOOKAHEAD = 1024
SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class _Frame:
    value: Node | list[Any]
    key: str | None = None  # in an object, the name that awaits its value
    opener: str = ""  # in an array, the first key of its objects


def read_values(stream: BinaryIO, damage: list[Damage], unwrap: bool) -> Iterator[Any]:
    """Each top-level value; with `unwrap`, a top-level array's elements take its place."""
    return _Parser(stream, damage, unwrap).values()


class _Parser:
    def __init__(self, stream: BinaryIO, damage: list[Damage], unwrap: bool) -> None:
        self.stream, self.damage, self.unwrap = stream, damage, unwrap
        self.decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self.text = ""
        self.position = self.counted = self.offset = 0
        self.line = 1  # of `text[counted]`
        self.resumed = -1  # where reading last resumed after damage
        self.damaged_line = 0
        self.ended = False
        self.stack: list[_Frame] = []
        self.done: list[Any] = []
        self.refill()
        self.indent = min(map(len, _INDENT.findall(self.text)), default=0)

    def values(self) -> Iterator[Any]:
        while True:
            token = _TOKEN.match(self.text, self.position)
            assert token  # every part of the pattern is optional
            end = token.end()
            if not self.ended and (
                len(self.text) - end < _LOOKAHEAD or (not token.lastgroup and _OPEN_STRING.match(self.text, end))
            ):
                if len(self.text) - self.position > MAX_LINE_BYTES:
                    self.report(self.position, LINE_TOO_LONG)
                    self.position = len(self.text)
                self.refill()
            elif token.lastgroup and self.accept(token):
                self.position = end
            elif not token.lastgroup and end == len(self.text):
                break
            elif len(self.stack) >= MAX_DEPTH:
                self.report(end, TOO_DEEP)
                break
            else:
                self.resume(token.start("string" if token["key"] else token.lastgroup) if token.lastgroup else end)
            if self.done:
                yield from self.done
                self.done = []
        if self.stack:
            self.report(len(self.text), "the document is cut short")
        self.close_to(0)
        yield from self.done

    def refill(self) -> None:
        self.line_at(self.position)
        self.offset += len(self.text[: self.position].encode())
        rest = self.text[self.position :]
        chunk = self.stream.read(max(CHUNK_BYTES, len(rest)))
        self.ended = not chunk
        self.text = rest + self.decoder.decode(chunk, self.ended)
        self.resumed -= self.position
        self.counted = max(0, self.counted - self.position)
        self.position = 0

    def line_at(self, position: int) -> int:
        if position > self.counted:
            self.line += self.text.count("\n", self.counted, position)
            self.counted = position
        return self.line

    def report(self, position: int, problem: str) -> None:
        line = self.line_at(position)
        if line != self.damaged_line or problem in (LINE_TOO_LONG, TOO_DEEP):
            listed = len(self.damage) <= MAX_LISTED_DAMAGE  # finding the offset takes a pass over the chunk
            self.damage.append(Damage(line, problem, self.offset + len(self.text[:position].encode()) if listed else 0))
        self.damaged_line = line

    def accept(self, token: re.Match[str]) -> bool:
        """Apply a token, unless it cannot stand here."""
        kind = token.lastgroup or ""
        top = self.stack[-1] if self.stack else None
        if kind == "close":
            if top is None or isinstance(top.value, list) != (token[kind] == "]"):
                return False
            self.close_to(len(self.stack) - 1)
            return True
        wants_key = top is not None and isinstance(top.value, dict) and top.key is None
        if wants_key != (kind == "key") or (top is None and kind != "open"):
            return False
        if kind == "open":
            if len(self.stack) >= MAX_DEPTH:
                return False
            self.open(token[kind] == "{", token.start(kind))
            return True
        try:
            value = json.loads(token[kind]) if kind == "scalar" else _decode(token["string"])
        except ValueError:
            return False
        if kind == "key":
            self.name(value, token.start("string"))
        else:
            self.add(at_line(value, self.line_at(token.start(kind))) if kind == "string" else value)
        return True

    def open(self, is_object: bool, position: int) -> None:
        if is_object:
            node = Node()
            node.line = self.line_at(position)
            self.stack.append(_Frame(node))
        else:
            self.stack.append(_Frame([]))

    def name(self, key: str, position: int) -> None:
        parent = self.stack[-2] if len(self.stack) > 1 else None
        if parent and isinstance(parent.value, list):
            parent.opener = parent.opener or key
            homes = (
                [depth for depth, frame in enumerate(self.stack, 1) if frame.opener == key] if self.damaged_line else []
            )
            if homes and key != parent.opener and not self.stack[-1].value and not self.indent:
                element = self.stack.pop()  # lost brackets left it inside the element before it
                self.close_to(homes[-1])
                self.stack.append(element)
            if self.damaged_line and key in self.stack[-1].value:  # the border between two elements was lost
                self.close_to(len(self.stack) - 1)
                self.open(True, position)
        self.stack[-1].key = key

    def add(self, value: Any) -> None:
        top = self.stack[-1] if self.stack else None
        if top is None:
            if not (self.unwrap and isinstance(value, list)):
                self.done.append(value)
        elif isinstance(top.value, dict):
            key, top.key = top.key or LOST_KEY, None
            if not (self.damaged_line and key in top.value):
                top.value[key] = value
        elif self.unwrap and len(self.stack) == 1:
            self.done.append(value)
        else:
            top.value.append(value)

    def close_to(self, depth: int) -> None:
        while len(self.stack) > depth:
            self.add(self.stack.pop().value)

    def resume(self, position: int) -> None:
        """Skip to the next place where the structure can be told again."""
        line_start = self.text.rfind("\n", max(0, position - _LOOKAHEAD), position)
        intact_so_far = line_start >= 0 and not self.text[line_start:position].strip()
        self.report(position, "unreadable JSON")
        if self.stack:
            self.stack[-1].key = None
        start = max(line_start if self.indent and intact_so_far else position, self.resumed + 1)
        while not (self.resume_by_indent(start) if self.indent else self.resume_by_key(start)):
            if self.ended:
                self.position = len(self.text)
                return
            self.position = max(start, len(self.text) - _LOOKAHEAD)
            self.refill()
            start = 0

    def resume_by_indent(self, start: int) -> bool:
        for line in _SOUND_LINE.finditer(self.text, start):
            following = _NEXT_INDENT.match(self.text, line.end())
            if following and len(following[1]) - len(line[1]) > self.indent:
                continue  # junk that happens to look like JSON
            depth = min(len(line[1]) // self.indent + bool(line["closer"]), MAX_DEPTH)
            self.close_to(depth)
            while len(self.stack) < depth:
                self.open(bool(line["member"]) or line["closer"] == "}", line.end())
            self.resumed, self.position = line.start(), line.end()
            return True
        return False

    def resume_by_key(self, start: int) -> bool:
        member = _MEMBER.search(self.text, start)
        if member is None:
            return False
        key = member[2].split('"')[1]
        arrays = [depth for depth, frame in enumerate(self.stack, 1) if isinstance(frame.value, list)]
        if member[1] == "{":
            # It belongs with the elements that open the same way.
            alike = [depth for depth in arrays if self.stack[depth - 1].opener == key]
            self.close_to((alike or [len(self.stack)])[-1])
        if member[1] == "{" or not self.stack or len(self.stack) in arrays:
            self.open(True, member.start())
        self.resumed = self.position = member.start(2)
        return True


def _decode(quoted: str) -> str:
    return SURROGATE.sub("\ufffd", json.loads(quoted, strict=False)) if "\\" in quoted else quoted[1:-1]
