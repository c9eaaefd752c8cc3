"""The part of where things stood that is stored. `memory.state` derives the rest from the turns."""

import re

from extractors.turns import ToolCall, Turn
from recovery.memory.state.talk import is_agreement, is_substantive, plan_title
from recovery.memory.state.work import commits
from recovery.store.report import State
from recovery.transcripts.paths import relative
from recovery.transcripts.session import Session
from recovery.workspace.commands import FAILED_SUMMARY, Check, checks_in

REQUEST_LENGTH = 600
REPLY_LENGTH = 1200
LINE_LENGTH = 200

_ERROR_LINES = (
    re.compile(r"\bFAIL(?:ED)?\b:?[ \t]+\w.*"),
    re.compile(r"^.*(?:error|fatal|panic|failed|not found|rejected)\b.*", re.IGNORECASE | re.MULTILINE),
    re.compile(r"^(?!Exit code|#).*\w.*", re.MULTILINE),
)


def describe_state(session: Session) -> State:
    turns = [turn for turn in session.turns if not turn.abandoned]
    conversation = [turn for turn in turns if not turn.file]
    calls = [(turn.line, turn.tool) for turn in turns if turn.tool]
    replies = [turn for turn in conversation if turn.role == "agent" and turn.text.strip()]
    edited = (path for _, call in calls if call.action == "edit" and call.outcome == "ok" for path in call.files)
    goal = _goal(conversation) or session.title
    request, request_line = _last_request(conversation)
    return State(
        goal=goal,
        last_request=request or goal,
        last_reply=_both_ends(replies[-1].text.strip(), REPLY_LENGTH) if replies else "",
        request_answered=bool(replies) and replies[-1].line > request_line,
        in_flight=_in_flight(conversation, session.cwd),
        todos=[todo for todo in session.todos if todo.status != "completed"],
        done=[todo.text for todo in session.todos if todo.status == "completed"]
        + [f"Committed {commit.hash}: {commit.subject}" for commit in commits(calls)],
        blockers=_blockers(calls),
        files_touched=list(dict.fromkeys(relative(path, session.cwd) for path in edited)),
    )


def _both_ends(text: str, length: int) -> str:
    """A reply opens with its result and closes with its question, so the middle goes."""
    return text if len(text) <= length else f"{text[: length // 2]} […] {text[-length // 2 :]}"


def _one_line(text: str, length: int = LINE_LENGTH) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def _goal(turns: list[Turn]) -> str:
    for turn in turns:
        if turn.role == "plan":
            return plan_title(turn.text)
        if turn.role == "user" and turn.via not in ("answer", "command") and is_substantive(turn.text):
            return _one_line(turn.text, REQUEST_LENGTH)
    return ""


def _last_request(turns: list[Turn]) -> tuple[str, int]:
    """The user's last words and their line. Words that mean nothing alone come with what they answered."""
    asked = [
        index for index, turn in enumerate(turns) if turn.role == "user" and turn.via != "command" and turn.text.strip()
    ]
    if not asked:
        return "", 0
    turn = turns[asked[-1]]
    request = _one_line(turn.text, REQUEST_LENGTH)
    replying = is_agreement(turn.text)
    if prompt := turn.asked or (_what_was_answered(turns[: asked[-1]]) if replying else ""):
        request += f' (in answer to "{_one_line(prompt, REQUEST_LENGTH)}")'
    if turn.via == "undelivered":
        request += " (queued; the agent may never have seen it)"
    return request, turn.line


def _what_was_answered(earlier: list[Turn]) -> str:
    for turn in reversed(earlier):
        if turn.role == "plan":
            return plan_title(turn.text)
        if turn.role == "agent" and turn.text.strip():
            paragraphs = turn.text.strip().split("\n\n")
            return next((text for text in reversed(paragraphs) if text.rstrip().endswith("?")), paragraphs[-1])
    return ""


def _in_flight(turns: list[Turn], cwd: str) -> str:
    """The call that the agent was making, when it said nothing afterwards."""
    trailing: list[ToolCall] = []
    for turn in reversed(turns):
        if turn.role == "agent" or turn.event == "turn_ended" or (turn.role == "user" and turn.via == "typed"):
            break
        if turn.tool and turn.tool.action != "todo":
            trailing.append(turn.tool)
    if not trailing:
        return ""
    call = next((call for call in trailing if call.outcome == "unknown"), trailing[0])
    step = call.target if call.action == "shell" else f"{call.name} {relative(call.target, cwd)}"
    outcome = {
        "unknown": "no result",
        "ok": "it finished, and no reply followed",
        "failed": "it failed, and no reply followed",
        "rejected": "the user stopped it",
    }[call.outcome]
    return f"`{_one_line(step) or call.name}` ({outcome})"


def _blockers(calls: list[tuple[int, ToolCall]]) -> list[str]:
    failing: dict[Check, str] = {}
    for line, call in calls:
        if call.action != "shell" or call.outcome not in ("ok", "failed"):
            continue
        if "<tool_use_error>" in call.output:  # the command never ran
            continue
        checks = checks_in(call.target)
        # Pass or fail, a later run over the same ground has the last word.
        failing = {old: text for old, text in failing.items() if not any(new.covers(old) for new in checks)}
        hidden = any(check.purpose == "test" for check in checks) and FAILED_SUMMARY.search(call.output)
        if call.outcome == "failed" or hidden:
            error = next(filter(None, (pattern.search(call.output) for pattern in _ERROR_LINES)), None)
            text = f"`{_one_line(call.target)}` failed (line {call.output_line or line})"
            failing |= dict.fromkeys(checks, f"{text}: {_one_line(error[0])}" if error else text)
    return list(dict.fromkeys(failing.values()))
