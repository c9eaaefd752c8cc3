"""Times, however a format writes them."""

from datetime import UTC, datetime

# As seconds this is the year 5138, and as milliseconds 1973.
_MILLISECONDS_FROM = 1e11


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
