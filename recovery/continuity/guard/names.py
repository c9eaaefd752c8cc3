"""Whether a text uses a name that a rule bans: a setting with its value, or a plain word that is also code."""

import re
from typing import NamedTuple

from recovery.continuity.guard.wording import keywords

_VALUE = r"-?\d+(?:\.\d+)?|true|false|on|off|yes|no"
_ASSIGNED = rf"""["'`]?\]?\s*[:=]\s*["'`]?({_VALUE})(?!\w|\.\w)"""
_SETTING = re.compile(rf"(?<![\w.])([A-Za-z][\w.]*?(?:_|(?-i:[a-z][A-Z]))\w*)(?:{_ASSIGNED})?", re.IGNORECASE)
_SWITCH = {"true": "1", "on": "1", "yes": "1", "false": "0", "off": "0", "no": "0"}


class Setting(NamedTuple):
    name: str
    value: str  # empty if none is given

    def values_in(self, text: str) -> set[str]:
        return {
            _plain(value) for value in re.findall(rf"(?<!\w){re.escape(self.name)}{_ASSIGNED}", text, re.IGNORECASE)
        }

    def is_set_in(self, text: str) -> bool:
        """To this value; or, if it has none, to anything but off."""
        values = self.values_in(text)
        return self.value in values if self.value else bool(values - {"0"})


def settings_in(text: str) -> list[Setting]:
    """Each name like `async_insert` or `maxRetries`, with any number or switch that it is set to."""
    return [Setting(name, _plain(value)) for name, value in _SETTING.findall(text)]


def only_describes(word: str, text: str, subject: set[str]) -> bool:
    """Whether the word is there, but each time only describes something outside the subject, as in "a minor typo"."""
    followers = re.findall(rf"(?<!\w){re.escape(word)}(?!\w)(?: ([a-z]+))?", text, re.IGNORECASE)
    return bool(followers) and all(keywords(follower) - subject for follower in followers)


def _plain(value: str) -> str:
    return _SWITCH.get(value.lower(), value)
