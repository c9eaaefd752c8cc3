"""Claude Code's queue of prompts typed in mid-turn, many of which are written nowhere else."""

from collections import deque

from extractors.turns import Turn
from recovery.transcripts.builder import SessionBuilder

LONGEST_QUEUE = 200  # each prompt is compared with all of it


class PromptQueue:
    def __init__(self, builder: SessionBuilder) -> None:
        self._builder = builder
        self._waiting: deque[tuple[str, list[Turn]]] = deque(maxlen=LONGEST_QUEUE)
        self._taken: list[Turn] = []  # out of the queue, and perhaps about to be written again
        self._repeated: set[int] = set()

    def apply(self, operation: str, text: str) -> None:
        if text.startswith('{"task_id"'):
            return  # a background task's start: logged here, but never taken from the queue
        if operation == "enqueue":
            turns = [] if text.startswith(("/", "<")) else self._builder.prompt(text, "undelivered")
            self._waiting.append((text, [turn for turn in turns if turn.role == "user"]))
        elif operation == "popAll":  # back to the editor, unsent
            self._taken += [turn for _, turns in self._waiting for turn in turns]
            self._waiting.clear()
        elif self._waiting:
            entry = next((entry for entry in self._waiting if entry[0] == text), self._waiting[0])
            self._waiting.remove(entry)
            for turn in entry[1]:
                turn.via = "queued"
                self._taken.append(turn)

    def delivered(self, turn: Turn) -> None:
        """Count a prompt once, where the agent received it. Several may arrive joined by newlines."""
        for queued in [*self._taken[-LONGEST_QUEUE:], *(queued for _, turns in self._waiting for queued in turns)]:
            if id(queued) not in self._repeated and f"\n{queued.text}\n" in f"\n{turn.text}\n":
                self._repeated.add(id(queued))
                if queued.text == turn.text:
                    return

    def agent_replied(self) -> None:
        """From here on, the same words are a new prompt."""
        self._taken = [turn for turn in self._taken[-LONGEST_QUEUE:] if turn.via == "undelivered"]

    def drop_repeats(self) -> None:
        session = self._builder.session
        session.turns = [turn for turn in session.turns if id(turn) not in self._repeated]
