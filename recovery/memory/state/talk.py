"""What the conversation says of the work, in its own words."""

import re
from itertools import pairwise
from typing import cast

from extractors.terms import terms
from extractors.turns import Turn
from recovery.core.sentences import sentences, shortened
from recovery.core.text import clip, prose
from recovery.store.working_state import Noted, Source
from recovery.transcripts.session import Todo

LATEST_CHARS, EARLIER_CHARS, PLAN_CHARS, TITLE_CHARS = 3000, 1200, 6000, 100
MAX_REQUESTS, MAX_REPLIES, MAX_PROGRESS = 40, 12, 24

_ASSENT = re.compile(
    r"(?:(?:y|yes|yeah|yep|yup|no|nope|ok|okay|sure|please|pls|thanks|thank you|great|good|perfect|lgtm|continue"
    r"|proceed|resume|retry|try again|go|go on|go ahead|go for it|keep going|carry on|do (?:it|that|both)"
    r"|let'?s do (?:it|this|that)|sounds good|looks good|hi|hey|hello|option|\d|[a-d])\b\W*)+",
    re.IGNORECASE,
)
_GO_ON = re.compile(r"\W*(?:please )?(?:continue|resume|retry|try again|go on|keep going|carry on)\b", re.IGNORECASE)
_OPENS_WITH_YES = re.compile(r"\s*(?:yes|yeah|yep|sure|agreed)\b", re.IGNORECASE)
_POINTS_BACK = re.compile(
    r"\b(?:ok|okay|go ahead|it|that|this(?! (?:session|branch|repo|repository|project)\b)|these|those|them|both|all"
    r"|option|your|above|\d{1,2})\b",
    re.IGNORECASE,
)
_CHANGES_COURSE = re.compile(
    r"\W*(?:(?:oh|ah|hm+|um+|ok|okay|sorry)\W+)*(?:actually|(?:wait|stop|no|nope)(?=\s*(?:[,.!—-]|$))|no wait|hold on"
    r"|instead|scratch that|never ?mind|forget (?:it|that)|on second thoughts?|change of plans?)\b"
    r"|.{0,200}\binstead\W*$",
    re.IGNORECASE,
)
_BARE_COMMAND = re.compile(r"/[\w:-]+")
_SHOWN_HEADING = re.compile(r"(?:Plan: )?(.{1,200}[^.:\s])[ \t]*\n[ \t]*\n")  # a terminal shows it without its "#"
_HEADING = re.compile(r"^#+ +(?:Plan: *)?(.+)", re.MULTILINE)
_CANCELS = re.compile(
    r"(?<!n't )(?<!not )(?<!never )(?<!dont )\b(?:skip|cancel|forget|no need|don't bother|never ?mind)\b([^,;:]*)",
    re.IGNORECASE,
)
_SHORT_REPLY = 240


def conversation(turns: list[Turn]) -> list[Turn]:
    """The session's own turns, less those that the user rewound."""
    return [turn for turn in turns if not turn.abandoned and not turn.file]


def is_assent(text: str) -> bool:
    return len(text.split()) <= 6 and bool(_ASSENT.fullmatch(text.strip()))


def is_agreement(text: str) -> bool:
    return is_assent(text) or bool(_OPENS_WITH_YES.match(text))


def is_bare_reply(text: str) -> bool:
    """Whether it says nothing without what it answers, as "yes", "2" and "fix both" do."""
    return is_assent(text) or (len(text.split()) <= 3 and _leans_on_reply(text))


def changes_course(text: str) -> bool:
    """Whether the user takes back, in so many words, something that was said before."""
    return bool(_CHANGES_COURSE.match(text))


def is_substantive(text: str) -> bool:
    text = text.strip()
    return bool(text) and not _BARE_COMMAND.fullmatch(text) and not is_assent(text)


def is_request(turn: Turn) -> bool:
    return turn.role == "user" and turn.via != "command" and bool(turn.text.strip())


def plan_title(plan: str) -> str:
    heading = _HEADING.search(plan) or _SHOWN_HEADING.match(plan)
    return clip(heading[1] if heading else plan, 200)


def noted(turn: Turn, size: int) -> Noted:
    text = shortened(turn.text, size, outline=turn.role in ("plan", "summary", "report"))
    return Noted(text, turn.line, cast(Source, turn.role))


def current_request(turns: list[Turn]) -> list[Noted]:
    """The user's last words, after whatever they need to make sense: the proposal, or the request that they add to."""
    found: list[Noted] = []
    for index in reversed(range(len(turns))):
        turn = turns[index]
        if turn.role == "plan" and _was_handed_over(turns, index):
            return [Noted(plan_title(turn.text), turn.line, "plan"), *found]
        if not is_request(turn):
            continue
        found[:0] = _with_question(turn, LATEST_CHARS)
        before = next((each for each in reversed(turns[:index]) if each.role not in ("event", "thinking")), None)
        in_mid_turn = turn.via != "typed" or bool(before and is_request(before))
        if before and before.role == "agent" and turn.via == "typed" and _leans_on_reply(turn.text):
            found.insert(0, noted(before, LATEST_CHARS))
        goes_on = is_assent(turn.text) and (_GO_ON.match(turn.text) or (before and before.tool))
        if len(found) >= 8 or not (in_mid_turn or goes_on):
            break
    return found


def progress(turns: list[Turn], since: int) -> list[Noted]:
    """What the agent said and was told after a line, and its last thought if it said nothing more."""
    later = [turn for turn in turns if turn.line >= since and turn.text.strip()]
    told = [turn for turn in later if turn.role in ("agent", "report", "thinking")]
    shown = [turn for turn in told if turn.role != "thinking" or any(turn is last for last in told[-2:])]
    return [noted(turn, LATEST_CHARS) for turn in shown[-MAX_PROGRESS:]]


def history(turns: list[Turn], before: int) -> list[Noted]:
    """The user's messages before a line, the replies that they answered, and the last plan."""
    spoken = [turn for turn in turns if turn.role in ("user", "agent") and turn.via != "command" and turn.text.strip()]
    requests = [turn for turn in spoken if turn.role == "user" and turn.line < before]
    replies = [one for one, after in pairwise(spoken) if (one.role, after.role) == ("agent", "user")]
    kept = [*requests[:1], *requests[1:][-MAX_REQUESTS:]]
    found = [entry for turn in kept for entry in _with_question(turn, EARLIER_CHARS)]
    found += [noted(turn, 2 * EARLIER_CHARS) for turn in replies[-MAX_REPLIES:] if turn.line < before]
    found += [noted(turn, PLAN_CHARS) for turn in [turn for turn in turns if turn.role == "plan"][-1:]]
    opening = next((turn for turn in turns if turn.role in ("user", "summary")), None)
    if opening and opening.role == "summary":  # all that is left of the turns before a compaction
        found.append(noted(opening, PLAN_CHARS))
    return sorted(found, key=lambda entry: entry.line)


def approved_plan(turns: list[Turn]) -> Noted | None:
    """The last plan, if the user handed it over, accepted it, or said yes to it."""
    index = max((index for index, turn in enumerate(turns) if turn.role == "plan"), default=None)
    if index is None:
        return None
    call = next((turn.tool for turn in turns[index + 1 : index + 2] if turn.tool), None)
    reply = next((turn.text for turn in turns[index:] if is_request(turn)), "")
    agreed = is_agreement(reply) and not reply.lower().startswith("no")
    approved = _was_handed_over(turns, index) or (call and call.outcome == "ok") or agreed
    return noted(turns[index], PLAN_CHARS) if approved else None


def questions(turns: list[Turn]) -> list[Noted]:
    """What the agent asked last, if nothing followed."""
    last = next((turn for turn in reversed(turns) if turn.role in ("user", "agent", "tool")), None)
    if last and last.tool and last.tool.action == "ask" and last.tool.outcome == "unknown":
        return [Noted(last.tool.target, last.line, "agent")]
    if not last or last.role != "agent":
        return []
    return [Noted(text, last.line, "agent") for text in sentences(last.text)[-4:] if text.endswith(("?", "？"))]


def still_wanted(todos: list[Todo], turns: list[Turn]) -> list[Todo]:
    """The todos that the user did not cancel in so many words."""
    said = (turn for turn in turns if todos and is_request(turn) and len(turn.text) < EARLIER_CHARS)
    cancelled = [
        (turn.line, terms(match[1]))
        for turn in said
        for text in sentences(turn.text)
        if not text.endswith("?") and (match := _CANCELS.search(text))
    ]

    def is_cancelled(todo: Todo) -> bool:
        own = terms(todo.text)
        return any(line > todo.line and about and about <= own for line, about in cancelled)

    return [todo for todo in todos if not is_cancelled(todo)]


def title(goal: str, others: list[str]) -> str:
    """The opening request's first sentence, unless that names no subject and one of the `others` does."""
    for text in (goal, *others):
        least = 3 if text == goal else 2
        for sentence in sentences(text)[:2]:
            if len(terms(re.sub(r"(?<!\S)\S*[/:]\S*", "", sentence))) >= least and not sentence.startswith("/"):
                return clip(prose(sentence), TITLE_CHARS)
    return ""


def _with_question(turn: Turn, size: int) -> list[Noted]:
    return [*([Noted(shortened(turn.asked, size), turn.line, "agent")] if turn.asked else []), noted(turn, size)]


def _leans_on_reply(text: str) -> bool:
    return is_agreement(text) or (len(text) <= _SHORT_REPLY and bool(_POINTS_BACK.search(text)))


def _was_handed_over(turns: list[Turn], index: int) -> bool:
    """Whether a plan came as the prompt, and not from the agent at work."""
    if any(turn.tool and turn.tool.action == "plan" for turn in turns[index + 1 : index + 2]):
        return False
    return not any(turn.role in ("agent", "tool", "user") and turn.via != "command" for turn in turns[:index])
