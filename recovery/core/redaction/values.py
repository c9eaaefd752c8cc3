"""What a value looks like: random, a password that someone chose, or something that stands in for a secret."""

import re
from functools import cache

compiled = cache(re.compile)  # each pattern when it is first needed

# A variable, template, path, mask or placeholder.
_STAND_IN = (
    r"(?i)\$[{(]|\$[a-z_][a-z_:]*\d?$|[<{\[]|%[\w(]+[%)]?s?$|[#\\]\{|\.{1,2}/|[a-z]:\\|\w+://|[*x.•…_-]+$"
    r"|~/|(?-i:/[a-z_.-]+/|/[A-Z][a-z]+/)|.*(?:\.\.\.|…|\*\*\*|xxxx)|.*\[REDACTED:[a-z-]+\]$|your[_ -]|.*\$\{"
    r"|[\w./-]+\.(?:pem|key|json|txt|ya?ml|p12|crt|env|py|go|ts|js|md)$|[\^~v]?\d+\.\d+\.\d|arn:"
    r"|(?:true|false|null|none|nil|undefined|str|string|bytes|any|text|secretstr|required|optional"
    r"|pass|password|secret|token)$"
)
_EXPRESSION = r"[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)+[!.:]?$|[A-Z]+(?:_[A-Z0-9]+)+$|[&*!@][A-Za-z_.]+$"
_TECHNICAL = (
    r"(?i)(?:base|sha|md|aes|utf|argon|pbkdf|rsa|hs|rs|oauth|ed|x|v|u?int|float)-?\d+[a-z]{0,2}(?:-[a-z]+)*$"
    r"|\d+(?:[-+.]\d*)?-?[a-z-]*$|1password"
)
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_SYLLABLE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
# What names are made of: technical terms, and runs of letters that could be said aloud.
_TERM = (
    r"(?i:sha|aes|rsa|base|utf|ed|pbkdf|pkcs|oauth|argon|int|float)\d+|[Xx]509|HTTPS?|JSON|HTML|UUID|URL|API|JWT|SQL"
)
_SAYABLE = r"(?i)(?=.*[aeiouy])(?!.*(?:[^aeiouy]{5}|q[^u]|[jvz][^aeiouy]|[^aeiouyn]x)).{3,}|by|id|to|is|of|on|in|at|as"


def stands_in(value: str) -> bool:
    return bool(compiled(_STAND_IN).match(value))


def is_expression(value: str) -> bool:
    return len(value) < 48 and bool(compiled(_EXPRESSION).match(value))


def has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def is_random(value: str) -> bool:
    """Whether it is machine-made: some stretch of it changes between cases and digits more often than words do."""
    if len(value) < 12 or " " in value or not value.isascii():
        return False
    for piece in compiled(r"[A-Za-z0-9]{8,}").findall(value):
        syllables = compiled(_SYLLABLE).findall(piece)
        numbers = sum(map(str.isdigit, syllables))
        if len(piece) < 2.6 * len(syllables) or numbers >= 3 or (numbers and len(piece) >= 20 and piece.islower()):
            return True
    return bool(compiled(_UUID).search(value)) or is_jumbled(value)


def is_jumbled(value: str) -> bool:
    """Whether it mixes both cases, and less than half of it reads as words."""
    if len(value) < 10 or value.islower() or value.isupper() or not compiled(r"[A-Za-z0-9]{9}").search(value):
        return False
    syllables = compiled(_SYLLABLE).findall(rest := compiled(_TERM).sub(" ", value))
    if len(syllables) < max(4, len(rest) / 4):
        return False
    sayable = compiled(_SAYABLE).fullmatch
    unread = sum(len(each) for each in syllables if each.isupper() or each.isdigit() or not sayable(each))
    return unread >= len(value) / 2 and not compiled(r"\d{7}|\d\dT\d\d[-:]").search(value[:24])


def is_chosen_password(value: str) -> bool:
    """Whether it could not be a word of the sentence around it, as "base64" or "8-character" could."""
    if len(value) < 6 or " " in value or not value.isascii() or is_expression(value):
        return False
    return is_random(value) or (has_digit(value) and not compiled(_TECHNICAL).match(value))
