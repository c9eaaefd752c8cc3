"""How a session ended, judged from its turns alone."""

import re

from extractors.turns import ToolCall, Turn
from recovery.transcripts.clipping import clip_line
from recovery.transcripts.session import Ending, Session

DETAIL_CHARS = 80

# Most closing questions offer more work or ask for a nod; these kinds hold the work up.
_NEEDS_ANSWER = re.compile(
    r"\b(?:which|prefer|(?:how|what|where) (?:do|would|should)|(?:can|could) you|did you mean)\b"
    r"|^(?:what|where|who|how)\b|^(?:should|do|is|are|was)\b.*\bor\b|哪|還是|还是",
    re.IGNORECASE,
)
_OPEN_OFFER = re.compile(r"\b(?:next|else|anything|help|work on|think|look)\W*$", re.IGNORECASE)
_WAITING = re.compile(
    r"\b(?:before I (?:can )?(?:proceed|continue|go on)|(?:can't|cannot) (?:proceed|continue) (?:until|without)"
    r"|please (?:confirm|choose|provide|clarify))\b",
    re.IGNORECASE,
)
_SENTENCE_BREAK = re.compile(r"\n|(?<=[.!?])\**\s+|(?<=[。！？])")
_FENCED = re.compile(r"```.*?```", re.DOTALL)


def judge_ending(session: Session) -> tuple[Ending, str]:
    """The ending, and its cause as a phrase for people."""
    if session.stop_cause:
        return "interrupted", session.stop_cause
    closed = False  # the client recorded that the turn was over
    turns = [turn for turn in session.turns if _counts(turn)]
    while turns and turns[-1].event == "turn_ended":
        closed = bool(turns.pop())
    if not turns:
        return "interrupted", "nothing was said"
    last = turns[-1]
    if _left_at_plan(turns):
        return "awaiting_user", "it ended on a plan, which you set aside or took to a new session"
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


def _left_at_plan(turns: list[Turn]) -> bool:
    """Claude Code records "clear context and implement" as a refusal of the plan and an interruption."""
    call = next((turn.tool for turn in reversed(turns) if turn.event != "interrupted"), None)
    return bool(call and call.action == "plan" and call.outcome == "rejected")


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
    prose = "" if text.startswith("{") else text  # a structured answer asks nothing
    closing = "\n".join(_FENCED.sub("", prose).strip().split("\n\n")[-2:])
    for part in _SENTENCE_BREAK.split(closing[-1500:]):
        sentence = part.strip("*-# ")
        asks = sentence.endswith(("?", "？")) and _NEEDS_ANSWER.search(sentence) and not _OPEN_OFFER.search(sentence)
        if asks or _WAITING.search(sentence):
            return "awaiting_user", f"the agent asked: {clip_line(sentence, DETAIL_CHARS)}"
    return "finished", "the agent ended its turn"


def _name(call: ToolCall) -> str:
    target = clip_line(call.target, DETAIL_CHARS)
    return f"`{target}`" if call.action == "shell" and target else f"{call.name} {target}".strip()
