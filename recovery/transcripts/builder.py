"""Collects a reader's findings into a `Session`."""

import sys
from collections.abc import Callable, Iterable

from extractors.turns import Event, Outcome, Role, ToolCall, Turn, Via
from recovery.transcripts import tools
from recovery.transcripts.answers import answers_in
from recovery.transcripts.clipping import clip_line, clip_middle, clip_output, without_blobs
from recovery.transcripts.decoding.jsonl import Json, Record, as_object, as_text
from recovery.transcripts.decoding.numbered_json import Node, Text, at_line, cut_from, line_holding, line_of
from recovery.transcripts.injected import is_own_request, resumed_session, split_prompt, without_recalled
from recovery.transcripts.session import Damage, Session

SUCCESS_CHARS = 500
FAILURE_CHARS = 1600
EVENT_CHARS = 200
# To bound memory in a giant session, only this many of the latest turns keep the output of calls that succeeded.
DETAILED_TURNS = 20_000


class SessionBuilder:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.line = 0
        self.time = ""
        self.inherited = False
        self.delegated = False  # a subagent's session: its prompts come from another agent
        self.recording = False  # the agent is answering our own request, which is no part of the conversation
        self._waiting: dict[str, list[ToolCall]] = {}
        self._asked: dict[int, list[str]] = {}  # the questions of each open call to a wrapper's question tool
        self._written: set[int] = set()
        self._record: Json = {}
        self._skipped = False

    def feed(self, records: Iterable[Record], handle: Callable[[Json], None]) -> None:
        """Call `handle` on each record. One of an unexpected shape costs only itself."""
        for record in records:
            self.line, self._record = record.line, record.data
            self._skipped = False
            try:
                handle(record.data)
            except (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError):
                self.session.damage.append(Damage(record.line, "record of an unexpected shape", record.offset))
            self.session.tally.offer({} if self._skipped else record.data, record.line)

    def skip(self, *texts: str) -> None:
        """These are understood, so whatever of them is left out does not count as unread."""
        self.session.tally.known += texts

    def skip_record(self) -> None:
        """As `skip`, for all of the record in hand."""
        self._skipped = True

    def unknown(self, kind: object) -> None:
        """Count a record of a type that the reader has never heard of."""
        self.session.unknown_types[clip_line(as_text(kind), 40) or "untyped"] += 1

    def line_for(self, text: str) -> int:
        """Where `text` starts. It differs from `self.line` when the record is pretty-printed."""
        if isinstance(text, Text):
            return text.line
        return (isinstance(self._record, Node) and line_holding(self._record, text.strip())) or self.line

    def say(self, role: Role, text: str, via: Via = "typed", asked: str = "", multiline: bool = False) -> list[Turn]:
        """`text` starts on its own line if it knows one, else on `self.line`. See `Turn.multiline`."""
        self.skip(text)
        if role in ("report", "plan") and not self.is_new(text):
            return []
        parts = (part for piece in without_recalled(text) for part in without_blobs(piece))
        place = _Placer(text, self.line_for(text), multiline)
        return [
            self._add(Turn(place(part), role, str(part), self.time, via=via, asked=str(asked), multiline=multiline))
            for part in parts
        ]

    def is_new(self, text: str) -> bool:
        """Reports and plans are delivered by several routes; the first counts."""
        key = hash(text.strip())
        new = key not in self._written
        self._written.add(key)
        return new

    def prompt(self, text: str, via: Via = "typed", multiline: bool = False) -> list[Turn]:
        """A user message, which may be partly or wholly injected."""
        self.skip(text)
        self.recording = is_own_request(text) or (
            self.recording and not any(split_prompt(text)) and "<task-" not in text
        )
        if self.recording:
            return []
        if earlier := resumed_session(text):
            self.event("resumed", earlier)
        turns = []
        place = _Placer(text, self.line_for(text), multiline)
        for piece in split_prompt(text):
            words = at_line(piece.text, place(piece.text))
            if piece.role != "user":
                turns += self.say(piece.role, words, multiline=multiline)
            elif self.delegated:
                turns += self.say("plan", words, multiline=multiline)
            else:
                turns += self.say("user", words, via if piece.via == "typed" else piece.via, multiline=multiline)
        return turns

    def event(self, event: Event, text: str = "") -> None:
        self.skip(text)
        self._add(Turn(self.line, "event", clip_line(text, EVENT_CHARS), self.time, event=event))

    def call(self, call_id: str, name: str, arguments: object) -> ToolCall:
        fields = as_object(arguments)
        if not self._record:
            self.skip(*map(as_text, (arguments, *fields.values())))
        call = tools.describe(sys.intern(str(name)), fields or arguments)
        if call.action == "plan":
            self.say("plan", as_text(fields.get("plan")))
        elif call.action == "todo" and (todos := tools.todo_list(fields, self.line)) is not None:
            self.session.todos = todos
        elif call.action == "ask" and name.startswith("mcp_"):
            self._asked[id(call)] = list(tools.questions(fields).values()) or [call.target]
        line = line_of(fields.get("command", fields.get("cmd", arguments)), self.line)
        self._add(Turn(line, "tool", time=self.time, tool=call))
        self.expect(call_id, call)
        return call

    def expect(self, call_id: str, call: ToolCall) -> None:
        self._waiting.setdefault(call_id, []).append(call)

    def claim(self, call_id: str) -> ToolCall | None:
        """The call that a result belongs to. Calls that share an id are answered in order."""
        calls = self._waiting.pop(call_id, [])
        if len(calls) > 1:
            self._waiting[call_id] = calls[1:]
        return calls[0] if calls else None

    def settle(self, call: ToolCall, outcome: Outcome, output: str) -> None:
        self.session.tally.note_output(output)
        if not self._record:
            self.skip(output)  # a text has no fields that name it as output
        call.outcome, call.output_line = outcome, line_of(output, self.line)
        if (questions := self._asked.pop(id(call), None)) and outcome == "ok":
            for question, answer in answers_in(output, questions):
                self.say("user", cut_from(output, answer), "answer", question)
        if outcome == "ok" and call.action in ("read", "edit", "todo", "plan"):
            return  # file contents and receipts
        limit = FAILURE_CHARS if outcome == "failed" else SUCCESS_CHARS
        text = "\n".join(without_recalled(output))
        is_shell = call.action == "shell"
        call.output = clip_output(text, limit, failed=outcome == "failed") if is_shell else clip_middle(text, limit)

    def _add(self, turn: Turn) -> Turn:
        turn.inherited = self.inherited
        if turn.role == "user" or (turn.tool and turn.tool.action in ("edit", "shell")):
            self.recording = False  # the work has gone on
        if self.recording and turn.role != "summary" and turn.event not in ("compacted", "turn_ended"):
            return turn
        turns = self.session.turns
        turns.append(turn)
        if len(turns) > DETAILED_TURNS and (old := turns[-DETAILED_TURNS - 1].tool) and old.outcome == "ok":
            old.output = ""
        return turn


class _Placer:
    """Gives the line of each piece cut, in order, from a text."""

    def __init__(self, text: str, line: int, multiline: bool) -> None:
        self._text = text if multiline else ""
        self._line = line
        self._start = self._end = 0  # of the last piece

    def __call__(self, piece: str) -> int:
        start = self._text.find(piece, self._end)
        if start >= 0:
            self._line += self._text.count("\n", self._start, start)
            self._start, self._end = start, start + len(piece)
        return self._line
