"""Words such as "next Friday" mean something else a week later, so they are stored with their dates."""

import calendar
import re
from datetime import date, timedelta

from recovery.core.errors import UsageError

_DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_NEAR = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1, "day after tomorrow": 2, "day before yesterday": -2}
_DAY, _UNIT = "|".join(_DAYS), "day|week|month|year"
_COUNT = "|".join([r"[0-9]{1,3}", "a", *_NUMBERS])
_PHRASE = re.compile(
    rf"""(?<![\w./=-])(?:
        (?P<near>{"|".join(_NEAR).replace(" ", "[ ]")})
      | (?P<which>next|this|last|by|until|before|due)[ ](?P<day>{_DAY})
      | (?<!the[ ])(?P<side>next|last)[ ](?P<period>week|month|year)
      | in[ ](?P<ahead>{_COUNT})[ ](?P<unit>{_UNIT})s?
      | (?P<back>{_COUNT})[ ](?P<past_unit>{_UNIT})s?[ ]ago
      | end[ ]of[ ](?:the[ ]|this[ ])?(?P<end>week|month|year)
    )(?![\w/(=-]|\.\w|['’]s|[ ]of[ ]|,?[ ]\(?\d{{4}}-\d\d-\d\d)""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_CODE = re.compile(r"(`[^`]*`)")
_CLAUSE_END = re.compile(r"[.!?;:]\s|\n")
# What tells a rule that holds on any day ("Tokens expire in 30 days") from one event ("We ship in 30 days").
_HABIT = re.compile(
    r"\b(?:always|never|every|each|whenever|usually|typically|normally|by default|(?:dai|week|month|year)ly)\b", re.I
)
_OF_A_CLASS = re.compile(
    r"\s*(?:an?\s|(?:(?!(?:the|our|my|these|those|we|i|they)\s)[\w-]+\s){0,2}?"
    r"(?!(?:this|its|has|was|is|days|weeks|months|years)\s)[\w-]*[a-rt-z]s\s(?!(?:were|the|an?)\b|\w*(?:ed|[a-rt-z]s)\b)\w)",
    re.I,
)
_LIFETIME = re.compile(r"\b(?:expir|laps|rotat|renew|reset|purg|delet|retr[iy]|tim\w+ out|once|times)\w*\b", re.I)
_TOOK = re.compile(r"\b(?:(?<!be )(?<!is )\w{3,}ed|built|wrote|done|made|did|ran|can|could)\b", re.I)
_OF_A_VALUE = re.compile(r"""(?:\b(?:than|defaults? (?:to|is))\s|["“'‘])$""", re.I)
_RELATIVE_TO = re.compile(r"\s(?:after|before|from (?!now|today)|or (?:less|more|fewer))", re.I)
_ONCE = re.compile(r"\b(?:will|going to|deadline)\b|['’]ll\b", re.I)
_ISO = re.compile(r"(?<![\w-])\d{4}-\d\d-\d\d(?![\w-])", re.ASCII)


def pin(text: str, today: date, kind: str | None = None) -> str:
    """The text with a date after each phrase that names one day, as in "next Friday (2026-03-06)".

    Code is left alone, as is a length of time. `kind` is that of the entry.
    """

    def dated(found: re.Match[str]) -> str:
        return f"{found[0]} ({_resolve(found, today)})" if _names_one_day(found, kind) else found[0]

    parts = _CODE.split(text)
    parts[::2] = [_PHRASE.sub(dated, part) for part in parts[::2]]
    return "".join(parts)


def _names_one_day(found: re.Match[str], kind: str | None) -> bool:
    """A wrong date changes what was said, and a missing one can be had from the entry's own. So a doubt means no."""
    before = _CLAUSE_END.split(found.string[: found.start()])[-1]
    after = _CLAUSE_END.split(found.string[found.end() :], 1)[0]
    if _OF_A_VALUE.search(before) or (not found["near"] and _RELATIVE_TO.match(after)):
        return False
    if found["ahead"] and _TOOK.search(before):
        return False
    if _ONCE.search(before) or (found["which"] or "").lower() in ("next", "this", "last", "until"):
        return True
    if found["ahead"] and (kind in ("constraint", "ruled_out") or (kind != "watch" and _LIFETIME.search(before))):
        return False
    return not (_HABIT.search(before) or _HABIT.search(after) or (not found["near"] and _OF_A_CLASS.match(before)))


def mentioned(text: str) -> list[str]:
    return list(dict.fromkeys(filter(_is_date, _ISO.findall(text))))


def parse(words: str, today: date) -> str:
    """The day that the whole of `words` names."""
    plain = " ".join(words.lower().split())
    if _is_date(plain):
        return date.fromisoformat(plain).isoformat()
    if found := _PHRASE.fullmatch(f"this {plain}" if plain in _DAYS else plain):
        return _resolve(found, today).isoformat()
    raise UsageError(f'{words!r} is not a date. Write one as 2026-03-04, "next Friday" or "in two weeks".')


def _is_date(text: str) -> bool:
    try:
        return bool(date.fromisoformat(text))
    except ValueError:
        return False


def _resolve(found: re.Match[str], today: date) -> date:
    said = {name: value.lower() for name, value in found.groupdict().items() if value}
    if "near" in said:
        return today + timedelta(_NEAR[said["near"]])
    if "day" in said:
        ahead = (_DAYS.index(said["day"]) - today.weekday()) % 7
        return today + timedelta({"last": ahead - 7, "next": ahead or 7}.get(said["which"], ahead))
    if "period" in said:
        return _moved(today, 1 if said["side"] == "next" else -1, said["period"])
    if "ahead" in said:
        return _moved(today, _count(said["ahead"]), said["unit"])
    if "back" in said:
        return _moved(today, -_count(said["back"]), said["past_unit"])
    if said["end"] == "week":
        return today + timedelta((calendar.FRIDAY - today.weekday()) % 7)
    return _in_month(today.year, today.month if said["end"] == "month" else 12, 31)


def _count(word: str) -> int:
    return int(word) if word.isdigit() else 1 if word == "a" else _NUMBERS.index(word) + 1


def _moved(day: date, count: int, unit: str) -> date:
    if unit in ("day", "week"):
        return day + timedelta(count * (7 if unit == "week" else 1))
    year, month = divmod(day.year * 12 + day.month - 1 + count * (12 if unit == "year" else 1), 12)
    return _in_month(year, month + 1, day.day)


def _in_month(year: int, month: int, day: int) -> date:
    return date(year, month, min(day, calendar.monthrange(year, month)[1]))
