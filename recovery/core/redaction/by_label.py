"""Secrets that their place gives away: after a telling name, in a header, a flag or a URL."""

import re
from collections.abc import Iterator
from functools import cache

from recovery.core.redaction.by_shape import Span

# Each pattern is compiled when its cue first turns up.
_compiled = cache(re.compile)

# Cue, kind, and a pattern for the lower-cased text that starts with the cue and captures the secret.
_PLACES = (
    ("://", "password", r"://[^\s/:@\"'`]{0,128}+:([^\s/\"'`]{1,256})@[\w\[]"),
    ("://", "token", r"://([0-9a-z]{32,128}+)(?::[\w-]{0,20})?@"),
    ("hooks.slack", "webhook", r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})"),
    ("/webhooks/", "webhook", r"/webhooks/\d{15,22}/([\w-]{40,})"),
    ("bearer ", "token", r"bearer (?=[\w.~+/-]{0,64}\d)([\w.~+/-]{16,}=*)"),
    ("authorization", "token", r"authorization[\\\"'\]]{0,3} ?[:=,] ?[\\\"']{0,2}(?:bearer|basic|token|bot|apikey) ([\w.~+/-]{8,}=*)"),
    ("cookie:", "cookie", r"cookie: ?([\w.-]{1,64}=[^\s;\"'`]{8,}(?:; ?[\w.-]{1,64}=[^\s;\"'`]*)*)"),
    ("sig=", "token", r"sig=(?<=[?&]sig=)([\w%+/=-]{20,})"),
    ("signature=", "token", r"signature=([\w%+/=-]{26,})"),
    ("curl ", "password", r"curl [^\n]{0,300}? (?:-u ?|--user[ =])[\"']?[^\s:\"']{0,128}+:([^\s\"'`]+)"),
    ("mysql", "password", r"mysql\w{0,5} [^\n|;&]{0,200}?(?<= )-p(?!\d+:\d)[\"']?([^\s\"'`]{3,})"),
    ("password is ", "password", r"password is [\"'`]?(?=[^\s\d]{0,64}\d)([^\s\"'`]{5,}[^\s\"'`.,])"),
    ("sshpass ", "password", r"sshpass -p ?[\"']?([^\s\"'`]+)"),
    ("docker login", "password", r"docker login[^\n|;&]{0,200}? -p [\"']?([^\s\"'`]+)"),
)  # fmt: skip

_STEMS = {
    "pass": "password",
    "pwd": "password",
    "secret": "secret",
    "token": "token",
    "key": "api-key",
    "credential": "secret",
    "auth": "token",
}
_AFTER_STEM = r"(?:word|wd|phrase|s|_base|_?\d{1,2}|_(?:prod|dev|test|live))?(?:\\?[\"']\]?|\*\*|`)?(?P<sign>(?:: ?str(?:ing)?)?[ \t]{0,40}(?::=|=>|=|:(?:\*\*)?)(?![=:])[ \t]{0,40}| )"  # noqa: E501
_SECRET_NAME = (
    r"passw(?:or)?d|passphrase|[_.-](?:pass|pwd)$|^pwd$|secret|token(?![sa-z])|credential|_auth$"
    r"|(?:api|access|private|signing|encryption|master|account|license|subscription|auth|app|role|client)[_.-]?key"
)
_NOT_SECRET_NAME = r"(?:page|next|continuation|cancel|cancellation|css|design|public)[_-]?(?:token|key)"
_VALUE = r"""\\?"((?:[^"\\\n]|\\[^"\n]|\\"(?=\w))*+)|'([^'\n]*+)|`([^`\n]*+)|([^\s"'`,;()\[\]{}<>\\]++)"""
_URL_VALUE = r"""([^\s"'`&#()\[\]{}<>\\]++)"""
_ENV_PASSWORD = r"""(?![\w.]*+[(\[])([^\s"'`\\]*[^\s"'`\\,;)])"""  # any punctuation, unless it is a call
# A variable, template, path, mask or placeholder.
_STAND_IN = (
    r"(?i)\$[{(]|\$[a-z_][a-z_:]*\d?$|[<{\[]|%[\w(]+[%)]?s?$|[#\\]\{|~?\.{0,2}/[\w.-]+/|\.{1,2}/|[a-z]:\\|\w+://|[*x.•…_-]+$|.*(?:\.\.\.|…|\*\*\*|xxxx)"
    r"|.*\[REDACTED:[a-z-]+\]$|your[_ -]|.*\$\{"
    r"|(?:true|false|null|none|nil|undefined|str|string|bytes|any|text|secretstr|required|optional|password|secret|token)$"
)
_EXPRESSION = r"[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)+[!.:]?$|[A-Z]+(?:_[A-Z0-9]+)+$|[&*!@][A-Za-z_.]+$"
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
_LONGEST_NAME = 64


def named_secrets(text: str, lower: str) -> Iterator[Span]:
    """`lower` is `text` in lower case, with the same offsets."""
    for cue, kind, pattern in _PLACES:
        if cue in lower:
            for match in _compiled(pattern).finditer(lower):
                if not _compiled(_STAND_IN).match(text, *match.span(1)):
                    yield *match.span(1), kind
    for stem, kind in _STEMS.items():
        if stem in lower:
            yield from _assigned(text, lower, stem, kind)


def _assigned(text: str, lower: str, stem: str, kind: str) -> Iterator[Span]:
    """The values given to names that end in `stem`."""
    at = 0
    while (found := lower.find(stem, at)) >= 0:
        at = found + len(stem)
        if not (after := _compiled(_AFTER_STEM).match(lower, at)):
            continue
        before = lower[max(found - _LONGEST_NAME, 0) : found]
        lead = before.rstrip(_NAME_CHARACTERS)  # what comes before the name
        start = found - len(before) + len(lead)
        name, sign = text[start : after.start("sign")].rstrip("\\\"']*`"), after["sign"]
        is_flag = name.startswith("--")
        if (sign == " " and not is_flag) or not _is_secret_name(name):
            continue
        if not (value := _compiled(_value_pattern(lead, name, sign)).match(text, after.end())):
            continue
        first, last = value.span(value.lastindex or 0)
        at = max(at, last)
        quoted = first > after.end()
        if not quoted and text[last : last + 1] in ("(", "[", "{", "<"):
            continue  # a call, an index or a type
        alone_on_line = not lead.rpartition("\n")[2].strip(" \t-") and text[last : last + 1] in ("", "\n", "\r")
        # In a shell, an env file or YAML, a bare word is a value. In code it is a name.
        literal = quoted or (sign == "=" and (is_flag or name.isupper())) or (sign == ": " and alone_on_line)
        if _is_secret(text[first:last], kind == "password", literal):
            yield first, last, kind


def _value_pattern(lead: str, name: str, sign: str) -> str:
    if sign == "=" and lead.endswith(("?", "&")):
        return _URL_VALUE
    return _ENV_PASSWORD + "|" + _VALUE if sign == "=" and name.isupper() and "PASS" in name else _VALUE


def _is_secret_name(name: str) -> bool:
    lower = name.lower()
    if name == "PWD" or _compiled(_NOT_SECRET_NAME).search(lower):
        return False
    return bool(_compiled(_SECRET_NAME).search(lower)) or (name.isupper() and name.endswith("_KEY"))


def _is_secret(value: str, is_password: bool, literal: bool) -> bool:
    if len(value) < (4 if is_password else 8) or value[0] in " -,)" or _compiled(_STAND_IN).match(value):
        return False
    if len(value) < 48 and _compiled(_EXPRESSION).match(value) and not (literal and _has_digit(value)):
        return False
    if is_password:
        return (literal and (" " not in value or value.islower() or _has_digit(value))) or _has_digit(value)
    if " " in value or not value.isascii():
        return False
    if not literal and value.isidentifier() and sum(map(str.isdigit, value)) < 3 and len(value) < 20:
        return False  # a variable, such as oauth2Token
    return (_has_digit(value) and not value.isdigit()) or (literal and len(value) >= 16 and value.isalpha())


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))
