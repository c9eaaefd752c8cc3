"""Cutting the text of Claude Code's screen into prompts, steps and plans, without the frame around them."""

import re
from collections.abc import Iterable, Iterator

from recovery.transcripts.readers.text_lines import Line
from recovery.transcripts.session import Session

RESULT = "⎿"
COLOUR = re.compile(r"\x1b\[[\d;:]*+[mK]")  # kept by `tmux capture-pane -e` and the like
MARKER = re.compile(
    r"(?:(?P<user>[>❯])|(?P<agent>[⏺●])\ufe0f?)\s|(?P<thinking>[✻∴] Thinking…\s*$)"
    r"|(?P<compacted>(?:✻|[═=]++) Conversation compacted)"
)
_VERB = (
    r"(?:search(?:ed|ing) for|read(?:ing)?|list(?:ed|ing)|ran|running|recall(?:ed|ing)|wrote|writing|edit(?:ed|ing))"
)
_COUNT = rf"{_VERB}\s+\d+\s+(?:patterns?|files?|director(?:y|ies)|memor(?:y|ies)|(?:shell\s+|bash\s+)?commands?)"
_HINT = r"\(ctrl\+[or]\s+to\s+expand\)"
# Calls that are folded into one line, such as "Searched for 2 patterns, read 3 files".
FOLDED = re.compile(rf"(?i:{_COUNT}(?:,\s+{_COUNT})*+)…?\s*|[A-Z][^\n]{{0,200}}(?:\n[^\n]{{0,100}})?{_HINT}\s*")
_FOLDED_START = re.compile(rf" {{0,2}}(?=[A-Z])(?:(?i:{_COUNT})(?:,.*|…?\s*|…? \(ctrl.*)|.{{1,200}}{_HINT}\s*)$")
_CHROME = re.compile(
    r"[╭─═✻✽✶✳✢·※∴]|={20}|Total cost:| {1,2}(?:⏵⏵|⏸|\? for shortcuts|※|Thought for \d+\w+(?: \d+s)?(?: \(ctrl|\s*$))"
    r"|[ ▐▝]{1,2}[▛▜▟]|Resume this session with:"
)
# After a blank line: a prompt of the shell that the user went back to, or a command that they ran with "!".
_SHELL = re.compile(r"(?:\([\w.-]+\) )?(?:\[?[\w.-]+@[\w.-]+[: ].{0,200}?[$%#](?: |$)|➜ |! |(?:PS )?[A-Z]:\\[^>]*>)")
_CWD = re.compile(r"│\s++cwd: (\S[^│]*)│|[ ▘▝▜▛█]{5,}+((?:[~/]|[A-Z]:\\)\S.*)|│ {2,}+((?:[~/]|[A-Z]:\\)[^\s│]+) {2,}│")
_PLAN_BOX = re.compile(r"│ Plan to implement\s*│")

Block = tuple[str, list[Line]]


def blocks(lines: Iterable[Line], session: Session) -> Iterator[Block]:
    """Each marked line, without its marker, and the lines under it. Some versions indent those, and some do not."""
    kind, previous = "", ""
    block: list[Line] = []
    prompt_mark = asked_with = ""  # once a prompt after "❯" is answered, a line after ">" is a quotation
    for number, shown in lines:
        text = COLOUR.sub("", shown)
        marker = None if prompt_mark == "❯" and text[:1] == ">" else MARKER.match(text)
        after_gap = not previous.strip()
        opened: Block | None = None
        if kind == "plan":
            if text.startswith("│"):
                block.append((number, text[1:].rstrip().removesuffix("│").rstrip().removeprefix(" ")))
                continue
            yield from [(kind, block)] if block else []
            kind, block = "", []
        if marker and marker["user"] and previous.startswith("──"):
            opened = "", []  # a draft, in the input box
        elif marker:
            opened = marker.lastgroup or "", [(number, text[marker.end() :])]
            call, glued, result = opened[1][0][1].partition(f")  {RESULT}")
            if glued and marker["agent"]:  # the result shares the call's line
                opened[1][:] = [(number, f"{call})"), (number, f"  {RESULT}{result}")]
            prompt_mark = asked_with if marker["agent"] and kind == "user" else prompt_mark
            asked_with = text[0] if marker["user"] else asked_with
        elif previous.startswith("╭") and _PLAN_BOX.match(text):
            opened = "plan", []
        elif after_gap and _FOLDED_START.match(text):
            opened = "agent", [(number, text.strip())]
        elif _CHROME.match(text) or (after_gap and _SHELL.match(text)):
            opened = "", []
        if opened:
            yield from [(kind, block)] if block else []
            kind, block = opened
        elif block:
            block.append((number, text))
        if not block and not session.cwd and (cwd := _CWD.match(text)):
            session.cwd = (cwd[1] or cwd[2] or cwd[3]).strip()
        previous = text
    if block:
        yield kind, block
