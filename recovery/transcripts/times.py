"""Times, however a format writes them."""

from datetime import UTC, date, datetime, timedelta

# As seconds this is the year 5138, and as milliseconds 1973.
_MILLISECONDS_FROM = 1e11


def believable(time: str) -> str:
    """Empty for a time or day that no time zone or fast clock explains, since it would be the latest for ever."""
    return time if time[:10] <= str(date.today() + timedelta(days=2)) else ""


def iso_time(value: object) -> str:
    """ISO 8601 from epoch seconds or milliseconds. Text is taken to be ISO already; anything else gives ""."""
    if isinstance(value, str):
        return str(value)
    if not isinstance(value, int | float) or not value:
        return ""
    try:
        moment = datetime.fromtimestamp(value / 1000 if value >= _MILLISECONDS_FROM else value, UTC)
    except (OSError, OverflowError, ValueError):
        return ""
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
