"""How much of a session is left for a model to read."""

from extractors.llm.condense import condense
from extractors.llm.extraction import request_for
from extractors.llm.rounds import estimate
from extractors.llm.windows import split
from recovery.store.record import Record, read_so_far
from recovery.workspace.risk import risk

AGENT_WINDOW_CHARS = 30_000  # with the prompt and the schema, two of a tool's replies


def unread_part(record: Record) -> tuple[int, float]:
    """About how many tokens an agent would spend on what no model has read, and how much is at risk there.

    A session that reads itself always says a last word afterwards. That alone does not leave it unread.
    """
    start, read = read_so_far(record) or (0, [])
    later = [item for item in record.report.items if item not in read]
    asked = any(turn.role == "user" and turn.via != "command" and not turn.file for turn in record.turns[start:])
    if record.report.verdict == "discard" or (start and not asked and not later):
        return 0, 0.0
    windows = split(condense(record.turns), AGENT_WINDOW_CHARS, start)
    spend = estimate([request_for(window) for window in windows], None)
    return spend.input_tokens + spend.output_tokens, risk(later)
