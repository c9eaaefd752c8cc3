"""The user's answers in the result of a wrapper's question tool, which comes as text of the wrapper's own design."""

import re

from recovery.transcripts.decoding.jsonl import as_object, as_text

_PAIR = re.compile(r'"([^"\n]+)"="(.*?)(?:(")(?=, "|\.(?:\s|\Z)|\s*\Z)|\Z)', re.DOTALL)
_HEADING = re.compile(
    r"(?:The )?user(?:'s| has)? (?:responses?|responded|answers?|answered|selected)[^:\n]{0,30}:\s*", re.IGNORECASE
)
_NO_ANSWER = re.compile(
    r"\W*(?:(?:the )?(?:user|questions?|request) (?:has |was |were )?(?:cancel|dismiss|declin|skip|did not|didn't|timed)"
    r"|no (?:answer|response)|tool result missing|timed out|error\b|(?:cancell?ed|skipped)\W*\Z)",
    re.IGNORECASE,
)


def answers_in(result: str, questions: list[str]) -> list[tuple[str, str]]:
    """Each question that was answered, with its answer. A result in no known shape is not put in the user's mouth."""
    result = result.strip()
    if fields := as_object(result):
        found = _from_json(fields.get("answers", fields.get("answer")), questions)
    elif pairs := [(asked, answer) for asked, answer, closed in _PAIR.findall(result) if closed and asked in questions]:
        found = pairs
    elif heading := _HEADING.match(result):
        found = _numbered(result[heading.end() :], questions)
    else:
        found = _numbered(result, questions) if result.startswith("1. ") else []
    return [(question, answer.strip()) for question, answer in found if not _NO_ANSWER.match(answer)]


def _from_json(answers: object, questions: list[str]) -> list[tuple[str, str]]:
    if isinstance(answers, dict):
        pairs = list(answers.items())
    else:
        pairs = list(zip(questions, answers if isinstance(answers, list) else [answers], strict=False))
    return [
        (question, as_text(pick))
        for question, picks in pairs
        for pick in (picks if isinstance(picks, list) else [picks])
    ]


def _numbered(text: str, questions: list[str]) -> list[tuple[str, str]]:
    """Numbers are taken in order, and only as far as there are questions: an answer may hold a list of its own."""
    if not text.startswith("1."):
        return [(" ".join(questions), text)]
    found, rest = [], text.removeprefix("1.")
    for number, question in enumerate(questions, 1):
        answer, _, rest = rest.partition(f"\n{number + 1}.") if number < len(questions) else (rest, "", "")
        found.append((question, answer))
    return found
