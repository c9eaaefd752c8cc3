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
_ISO = re.compile(r"(?<![\w-])\d{4}-\d\d-\d\d(?![\w-])", re.ASCII)


def pin(text: str, today: date) -> str:
    """The text with a date after each such phrase, as in "next Friday (2026-03-06)". Code is left alone."""
    parts = _CODE.split(text)
    parts[::2] = [_PHRASE.sub(lambda found: f"{found[0]} ({_resolve(found, today)})", part) for part in parts[::2]]
    return "".join(parts)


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
