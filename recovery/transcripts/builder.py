"""Collects a reader's findings into a `Session`."""

from collections.abc import Callable, Iterable

from extractors.turns import Event, Outcome, Role, ToolCall, Turn, Via
from recovery.transcripts import tools
from recovery.transcripts.clipping import clip_line, clip_middle, without_blobs
from recovery.transcripts.injected import split_prompt, without_recalled
from recovery.transcripts.jsonl import Json, Record, as_object, as_text
from recovery.transcripts.session import Damage, Session

SUCCESS_CHARS = 500
FAILURE_CHARS = 1600
EVENT_CHARS = 200


class SessionBuilder:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.line = 0
        self.time = ""
        self.inherited = False
        self.delegated = False  # a subagent's session: its prompts come from another agent
        self._waiting: dict[str, list[ToolCall]] = {}
        self._written: set[int] = set()

    def feed(self, records: Iterable[Record], handle: Callable[[Json], None]) -> None:
        """Call `handle` on each record. One of an unexpected shape costs only itself."""
        for record in records:
            self.line = record.line
            try:
                handle(record.data)
            except (AttributeError, LookupError, TypeError, ValueError):
                self.session.damage.append(Damage(record.line, "record of an unexpected shape", record.offset))

    def say(self, role: Role, text: str, via: Via = "typed", asked: str = "") -> list[Turn]:
        if role in ("report", "plan") and not self.is_new(text):
            return []
        parts = (part for piece in without_recalled(text) for part in without_blobs(piece))
        return [self._add(Turn(self.line, role, part, self.time, via=via, asked=asked)) for part in parts]

    def is_new(self, text: str) -> bool:
        """Reports and plans are delivered by several routes; the first counts."""
        key = hash(text.strip())
        new = key not in self._written
        self._written.add(key)
        return new

    def prompt(self, text: str, via: Via = "typed") -> list[Turn]:
        """A user message, which may be partly or wholly injected."""
        turns = []
        for piece in split_prompt(text):
            if piece.role != "user":
                turns += self.say(piece.role, piece.text)
            elif self.delegated:
                turns += self.say("plan", piece.text)
            else:
                turns += self.say("user", piece.text, via if piece.via == "typed" else piece.via)
        return turns

    def event(self, event: Event, text: str = "") -> None:
        self._add(Turn(self.line, "event", clip_line(text, EVENT_CHARS), self.time, event=event))

    def call(self, call_id: str, name: str, arguments: object) -> ToolCall:
        fields = as_object(arguments)
        call = tools.describe(name, fields or arguments)
        if call.action == "plan":
            self.say("plan", as_text(fields.get("plan")))
        elif call.action == "todo" and (todos := tools.todo_list(fields, self.line)) is not None:
            self.session.todos = todos
        self._add(Turn(self.line, "tool", time=self.time, tool=call))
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
        call.outcome, call.output_line = outcome, self.line
        if outcome == "ok" and call.action in ("read", "edit", "todo", "plan"):
            return  # file contents and receipts
        limit = FAILURE_CHARS if outcome == "failed" else SUCCESS_CHARS
        call.output = clip_middle("\n".join(without_recalled(output)), limit)

    def _add(self, turn: Turn) -> Turn:
        turn.inherited = self.inherited
        self.session.turns.append(turn)
        return turn
