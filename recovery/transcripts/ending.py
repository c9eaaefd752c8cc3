"""How a session ended, judged from its turns alone."""

import re

from extractors.turns import ToolCall, Turn
from recovery.transcripts.clipping import clip_line
from recovery.transcripts.session import Ending, Session

DETAIL_CHARS = 80

# A question that the work does not wait for.
_OFFER = re.compile(
    r"\b(?:want me to|would you like|do you want me|shall i|should i (?:also|commit|push)|anything else|need anything"
    r"|let me know|happy to|what(?:'s| is) next|ready (?:to|for)|make sense)\b|要我|需要我|還有|还有",
    re.IGNORECASE,
)
_CHOICE = re.compile(r"\bwhich\b|\bprefer\b|\bhow (?:do|would|should)\b|哪|還是|还是", re.IGNORECASE)
_QUESTION = re.compile(r"(?:^|(?<=[.!?] )|(?<=[。！？]))(?:(?![.!?] )[^\n。？]){1,400}[?？](?![\w=.`])", re.MULTILINE)
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def judge_ending(session: Session) -> tuple[Ending, str]:
    """The ending, and its cause as a phrase for people."""
    closed = False  # the client recorded that the turn was over
    turns = [turn for turn in session.turns if _counts(turn)]
    while turns and turns[-1].event == "turn_ended":
        closed = bool(turns.pop())
    if not turns:
        return "interrupted", "nothing was said"
    last = turns[-1]
    if last.event == "api_error":
        return (
            "interrupted",
            f"API error: {clip_line(last.text.removeprefix('API Error:'), DETAIL_CHARS) or 'no detail'}",
        )
    if last.event == "interrupted":
        call = turns[-2].tool if len(turns) > 1 else None
        stopped = f" during {_name(call)}" if call and call.outcome in ("unknown", "rejected") else ""
        return "interrupted", f"you stopped the agent{stopped}"
    if last.tool:
        return _after_tools(turns, last.tool, closed)
    if last.role == "user":
        return "interrupted", "your last message got no reply"
    if last.role == "thinking":
        return "interrupted", "while the agent was thinking"
    if last.role == "report":
        return "interrupted", "a subagent's report got no reply"
    if last.role == "plan":
        return (
            ("awaiting_user", "a plan awaits your approval") if closed else ("interrupted", "the plan was not started")
        )
    return _after_reply(last.text, closed)


def _counts(turn: Turn) -> bool:
    aside = turn.role == "summary" or turn.event == "compacted" or turn.via in ("command", "undelivered")
    return not (aside or turn.abandoned or turn.file)


def _after_tools(turns: list[Turn], last: ToolCall, closed: bool) -> tuple[Ending, str]:
    if closed and last.outcome != "rejected":
        return "finished", "the agent ended its turn"
    for turn in reversed(turns):
        if turn.tool is None:
            break
        # A command that was left running has written some output; a hung call has none.
        if turn.tool.outcome == "unknown" and (turn.tool is last or not turn.tool.output_line):
            if turn.tool.action == "ask":
                return "awaiting_user", f"the agent asked: {clip_line(turn.tool.target, DETAIL_CHARS)}"
            if turn.tool.action == "plan":
                return "awaiting_user", "a plan awaits your approval"
            return "interrupted", f"during {_name(turn.tool)} (no result)"
    if last.outcome == "rejected":
        return "interrupted", f"you refused {_name(last)}"
    return "interrupted", f"after {_name(last)} ({'failed, ' if last.outcome == 'failed' else ''}no reply)"


def _after_reply(text: str, closed: bool) -> tuple[Ending, str]:
    if not closed and text.endswith((":", "：")):
        return "interrupted", "the agent announced a step and never took it"
    closing = "\n".join(_CODE.sub("…", text).strip().split("\n\n")[-2:])
    for question in _QUESTION.findall(closing[-1500:]):
        if _CHOICE.search(question) or not _OFFER.search(question):
            return "awaiting_user", f"the agent asked: {clip_line(question.strip('*-# '), DETAIL_CHARS)}"
    return "finished", "the agent ended its turn"


def _name(call: ToolCall) -> str:
    target = clip_line(call.target, DETAIL_CHARS)
    return f"`{target}`" if call.action == "shell" and target else f"{call.name} {target}".strip()
