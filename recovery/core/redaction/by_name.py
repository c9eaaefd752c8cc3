"""Secrets that a name gives away: the value of a variable, a field or a flag."""

from collections.abc import Iterator

from recovery.core.redaction.by_shape import Span
from recovery.core.redaction.values import compiled, has_digit, is_chosen_password, is_expression, is_random, stands_in

_STEMS = {
    "pass": "password",
    "psk": "password",
    "pw": "password",
    "secret": "secret",
    "token": "token",
    "key": "api-key",
    "cred": "secret",
    "auth": "token",
}
# The rest of the name, then what leads to its value.
_AFTER_STEM = (
    r"(?P<ending>word|wd|phrase|d|ential)?s?(?P<suffix>[\w-]{0,40}+)(?:"
    r"(?P<pair>[\"']?,?\s{1,40}[\"']?value[\"']? ?[:=] ?|\" \{[^{}]{0,200}?default {1,20}= |>(?=[^<\n]{1,256}</))"
    r"|(?:\\?[\"']\]?|\*\*|`)?(?:"
    r"(?P<loose>:-|:\r?\n[ \t]{1,40}(?=\S{1,256}+(?:\n|$))|:[ ][|>]-?\n[ \t]{1,40}| {1,40}\| {1,40}| (?:--body|--value|-b) "
    r"|(?:, ?|\(|\)? ?(?:\|\||\?\?|or|[=!]==?) ?)(?=[\"']))"
    r"|(?P<sign>(?:: ?&?str(?:ing)?| string)?[ \t]{0,40}(?::=|(?:\?\??|\|\|)=|=>|=|:(?:\*\*)?)(?![=:])[ \t]{0,40}|[ \t]{1,40})))"
)
_SECRET_NAME = (
    r"passw(?:or)?d|passphrase|(?:[_.-]|store|key|db)(?:pass|pwd|pw)$|^pwd$|(?:^|[_.-])psk$|secret|token$|credential|creds$|_auth$"
    r"|(?:api|access|private|signing|encryption|master|account|license|subscription|auth|app|role|client)[_.-]?key"
)
_NOT_SECRET_NAME = (
    r"(?:page|next|continuation|cancel|cancellation|css|design|public|publishable|pub|cache|sort|partition|primary"
    r"|foreign|idempotency|object|s3|row|dedupe?|lock|routing|storage|query|session|host|kms|issue|project|thread)[_-]?key"
    r"|(?:page|next|continuation|cancel|cancellation|css|design|public)[_-]?token"
)
# A name that ends so says something about a secret, and does not hold it.
_ABOUT = (
    r"(?:ids?|name|file|path|dir|url|uri|arn|ref|type|hash|digest|sha\d*|fingerprint|address|prefix|header|version"
    r"|pattern|regex|endpoint|mint|at|time|key|token)$"
)
_PLAIN_SUFFIX = r"_base|_?\d{1,2}|_(?:prod|production|staging|dev|test|live)|"
_SETS_IT = r"(?i)(?:\b(?:env|arg|set|setx|setenv)|set -[a-z]{1,3}) (?:\S{1,64}:)?$"
_VALUE = r"""\\?"((?:[^"\\\n]|\\[^"\n]|\\"(?=\w))*+)|'([^'\n]*+)|`([^`\n]*+)|([^\s"'`,;()\[\]{}<>\\]++)"""
_URL_VALUE = r"""([^\s"'`&#()\[\]{}<>\\]++)"""
# Any punctuation, unless it is a call or the next variable.
_ENV_VALUE = r"""(?![a-z_.]*+[(\[]|\w++\.[\w.]*+[(\[])((?:(?![;,&][A-Z_]{2,40}=)[^\s"'`\\])*[^\s"'`\\,;)])"""
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
_LONGEST_NAME = 64


def named_secrets(text: str, lower: str) -> Iterator[Span]:
    """`lower` is `text` in lower case, with the same offsets."""
    for stem, kind in _STEMS.items():
        if stem in lower:
            yield from _assigned(text, lower, stem, kind)


def _assigned(text: str, lower: str, stem: str, kind: str) -> Iterator[Span]:
    """The values given to names that hold `stem`."""
    at, is_password = 0, kind == "password"
    while (found := lower.find(stem, at)) >= 0:
        at = found + len(stem)
        if not (after := compiled(_AFTER_STEM).match(lower, at)):
            continue
        suffix, sign = text[after.start("suffix") : after.end("suffix")], after["sign"] or ""
        plain = compiled(_PLAIN_SUFFIX).fullmatch(after["suffix"])
        if not (plain or (not suffix[0].islower() and not compiled(_ABOUT).search(after["suffix"]))):
            continue
        before = lower[max(found - _LONGEST_NAME, 0) : found]
        lead = before.rstrip(_NAME_CHARACTERS)  # what comes before the name
        start = found - len(before) + len(lead)
        name = text[start : after.start("suffix")]
        spaced = sign.isspace()
        if spaced and not name.startswith("-") and name.isalpha() and not name.isupper():
            continue  # a word in a sentence
        if not (strength := _strength(name)):
            continue
        if not (value := compiled(_value_pattern(text[start - 1 : start], name, sign)).match(text, after.end())):
            continue
        first, last = value.span(value.lastindex or 0)
        quoted, secret = first > after.end(), text[first:last]
        if len(secret) > _LONGEST_NAME:  # a long value is not scanned again
            at = last
        if stands_in(secret) or (not quoted and text[last : last + 1] in ("(", "[", "{", "<") and not after["pair"]):
            continue  # or a call, an index or a type
        is_set = name.startswith("-") or (spaced and "_" in name and compiled(_SETS_IT).search(lead))
        if strength == 1:
            fits = len(secret) >= 16 and is_random(secret) and not is_expression(secret)
        elif not plain or after["loose"] or (spaced and not is_set):
            fits = _is_plainly_secret(secret, is_password)
        else:
            alone = not lead.rpartition("\n")[2].strip(" \t-") and text[last : last + 1] in ("", "\n", "\r")
            # In a shell, an env file or YAML, a bare word is a value. In code it is a name.
            literal = (
                quoted or after["pair"] or (sign == "=" and (is_set or name.isupper())) or (sign == ": " and alone)
            )
            fits = _is_secret(secret, is_password, bool(literal))
        if fits:
            at = last
            yield first, last, kind


def _value_pattern(lead: str, name: str, sign: str) -> str:
    if sign == "=" and lead.endswith(("?", "&")):
        return _URL_VALUE
    return _ENV_VALUE + "|" + _VALUE if sign == "=" and name.isupper() else _VALUE


def _strength(name: str) -> int:
    """2 if the name says that it holds a secret, 1 if it may hold one, and otherwise 0."""
    lower = name.lower()
    if name == "PWD" or compiled(_NOT_SECRET_NAME).search(lower):
        return 0
    if compiled(_SECRET_NAME).search(lower):
        return 2
    return int(
        bool(compiled(r"[_.-](?:key|KEY|Key)$|[a-z]Key$|^KEY$|^auth$|[a-z]Auth$|^pass$|(?i:tokens)$").search(name))
    )


def _is_plainly_secret(value: str, is_password: bool) -> bool:
    if is_expression(value) or value.endswith(":"):
        return False
    if not is_password:
        return len(value) >= 16 and is_random(value)
    return is_random(value) or (is_chosen_password(value) and not compiled(r"[a-z_-]+\d?").fullmatch(value))


def _is_secret(value: str, is_password: bool, literal: bool) -> bool:
    if len(value) < (4 if is_password else 8) or value[0] in " ,)" or (value[0] == "-" and not is_random(value)):
        return False
    if is_expression(value) and not (literal and has_digit(value) and ("." not in value or is_random(value))):
        return False
    if not literal and compiled(r"[a-z]+(?:_[a-z]+)+\d?").fullmatch(value):
        return False
    if is_password:
        return (literal and (" " not in value or value.islower() or has_digit(value))) or has_digit(value)
    if " " in value or not value.isascii():
        return False
    if not literal and value.isidentifier() and sum(map(str.isdigit, value)) < 3 and len(value) < 20:
        return False  # a variable, such as oauth2Token
    return (
        (has_digit(value) and not value.isdigit())
        or is_random(value)
        or (literal and len(value) >= 16 and value.isalpha())
    )
