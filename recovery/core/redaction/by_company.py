"""Secrets that their company gives away: an odd word near talk of credentials, or where a login would go.

The more a word could be something else, the more it takes. Hex is mostly a hash, and a chosen password is close to a name.
"""

from collections.abc import Iterable, Iterator

from recovery.core.redaction.by_shape import Span
from recovery.core.redaction.values import compiled, is_chosen_password, is_jumbled, is_random, stands_in


def _class_of(character: str) -> str:
    if character.isascii() and character.isalnum():
        return "0" if character.isdigit() else "a" if character.islower() else "A"
    return "-" if character in "_-+/~" else "!" if character in "!#*$%^" else " "


_CLASSES = bytes(ord(_class_of(chr(byte))) for byte in range(256))
# In those classes, to the word's end: a digit beside a letter, or quick changes of case. A fixed start is quick to find.
_ODD = (rb"0(?:(?<=[aA!]0)|[aA!])[^ ]*+", rb"A(?:aA|aaAa{0,2}A|(?<=aA)A++a|(?<=AAA)aa?A)[^ ]*+")
_SHORTEST, _LONGEST = 8, 512
_REACH = 80

_PASSWORD = (
    r"passw|passphrase|passcode|(?<![a-z])(?:pass(?=[\"'_>=:])|creds\b|log(?:ged)?[ -]?in\b|sign[ -]?in\b|senha|heslo|parola)"
    r"|pwd?\b|secure_?string|credential|kennwort|contrase[nñ]a|mot de passe|wachtwoord|has[lł]o|l[oö]senord|[sş]ifre"
    r"|mật khẩu|kata sandi|парол|密码|密碼|口令|パスワード|비밀번호|암호|كلمة المرور|סיסמה|पासवर्ड"
)
_SECRET = (
    r"secret|token(?!iz|s\b)|(?<![a-z])(?:keys?|auth|salt|pepper|psk|hmac|jwt|bearer|appid|clave|chave|cl[eé]|jeton)(?![a-z])"
    r"|api.?key|authenticat|authoriz|signing|(?:en|de)crypt|cipher|fernet|licen[sc]e.?key|[?&]code=$"
    r"|schlüssel|ключ|токен|секрет|密钥|秘钥|令牌|キー|トークン|토큰"
)
_ACCOUNT = r"(?<![a-z])(?:user(?:name)?|admin|root|account|connect(?:ion)?|client|cookie|login|sign|community)(?![a-z])"
# What comes just before a word that is no secret, however odd it is.
_LABEL = (
    r"(?:(?<![a-z])(?:ids?|[ug]uid|sha\d*|md5|h1|hash|digest|sum|checksum|integrity|fingerprint|etag|commit|rev|ref|nonce|cursor"
    r"|name|file|path|dir|branch|version|address|request|trace|run|job|build|session|task|base64|ssh-\w+|nistp\d+|mint)"
    r"|(?:pub(?:lic|lishable)?|page|next|continuation|cache|primary|foreign|sort|partition|idempotency|site|host|object|kms)"
    r"[ _-]?(?:key|token))(?: is)?[\W_]{0,6}$"
)
_PREFIXED_ID = r"(?!(?:sk|key|tok|token|secret|api|pat)_)[a-z]{2,8}_(?:live_|test_)?[A-Za-z0-9]+$|sha\d+-|0x|AAAA"
_OF_HASHES = (
    r"(?<![a-z])(?:commit|sha\d*|hash|digest|checksum|git|merged?|cache|md5|fingerprint)|key ?= ?\W$|^\W*key: \W?$"
)
_HANDS_OVER = r"(?:[:=<>,(：]|\bis|'s|\buse|\n|[^\x00-\x7f])[\s\"'`*@]*$"
_FLAG = r" -[pwak] ?[\"']?$"
_AFTER_A_USER = r"(?:\buser |://\S+ )[\w.@-]{2,40} [\"']?$"
_JOINED_TO_A_USER = r"[\"' ][\w.@-]{2,40}[:,%]$"
_LAST_ARGUMENT = r"\(.*[\"'], ?[\"']$"
_HUMAN = r"[A-Za-z]{3,}[!#*$%^_-]?\d{2,}[A-Za-z]?[!#*$%^]*|(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d]+[!*$%^][\w!#*$%^]*"


def accompanied_secrets(text: str, narrow: bytes, known: tuple[Span, ...]) -> Iterator[Span]:
    """`narrow` is `text` at a byte a character. Words that surer rules found, `known`, are left to them."""
    return filter(None, (_judged(text, start, end) for start, end in _odd_words(narrow, known)))


def chained_secrets(text: str, found: list[Span]) -> Iterator[Span]:
    """The odd words that are near a secret in `found`, or near such a word, as in a list of keys."""
    words = _odd_words(text.encode("ascii", "replace"), found)
    odd = {(start, end, "secret") for start, end in words if _look(text[start:end])}
    chains: list[list[Span]] = []
    reach = -1
    for span in sorted([*odd, *found]):
        if span[0] > reach:
            chains.append([])
        chains[-1].append(span)
        reach = max(reach, span[1] + _REACH)
    return (span for chain in chains if not odd.issuperset(chain) for span in chain if span in odd)


def _odd_words(narrow: bytes, known: Iterable[Span]) -> Iterator[tuple[int, int]]:
    classes = narrow.translate(_CLASSES)
    ends = {match.end() for odd in _ODD for match in compiled(odd).finditer(classes)}
    for end in ends.difference(span[1] for span in known):
        start = classes.rfind(b" ", 0, end) + 1
        if _SHORTEST <= end - start <= _LONGEST:
            yield start, end


def _judged(text: str, start: int, end: int) -> Span | None:
    word, following = text[start:end], text[end : end + 2]
    if following[:1] == "(" or (following[:1] == "." and following[1:].isalnum()) or text[start - 1 : start] == ".":
        return None  # a call, a file, a host or a member
    if text[start - 1 : start] == "\\":
        start += 1  # past an escape that was left as text
    if following[:1] == "@" and (login := compiled(r"\w+[/%](\w{8,})").fullmatch(word)) and is_jumbled(login[1]):
        return end - len(login[1]), end, "password"
    if word.startswith("**") and word.endswith("**"):
        start, end = start + 2, end - 2
    word = text[start:end]
    if compiled(_PREFIXED_ID).match(word) or not (look := _look(word)):
        return None
    before, after = _around(text, start, end)
    if compiled(_LABEL).search(before[-40:]) or not (kind := _kind(look, before, after)) or stands_in(word):
        return None
    return start, end + len(following) - len(following.lstrip("=")), kind


def _look(word: str) -> str | None:
    if word.islower() or word.isupper():
        is_long = len(word) >= 24 and word.isalnum() and is_random(word)
        return "hex" if is_long else None
    if is_jumbled(word):
        return "jumbled"
    return "chosen" if compiled(_HUMAN).fullmatch(word) and is_chosen_password(word) else None


def _around(text: str, start: int, end: int) -> tuple[str, str]:
    """The rest of the word's line, as lower-case words. A word that is alone there belongs to the line above."""
    before, after = text[max(start - _REACH, 0) : start], text[end : end + _REACH // 2].partition("\n")[0]
    above, _, line = before.rpartition("\n")
    if compiled(r"\W*(?:<\w+>)?").fullmatch(line) and compiled(r"\W*(?:</\w+>)?").fullmatch(after):
        line = above.rstrip("\r\n `").rpartition("\n")[2] + "\n"
    return compiled(r"(?<=[a-z])(?=[A-Z][a-z]|ID)").sub("_", line).lower().replace(
        "pass_word", "password"
    ), after.lower()


def _kind(look: str, before: str, after: str) -> str | None:
    def says(pattern: str, words: str = before) -> bool:
        return bool(compiled(pattern).search(words))

    if look == "hex":
        fits = says(_HANDS_OVER, before[-12:]) and (says(_SECRET) or says(_PASSWORD))
        return "secret" if fits and not says(_OF_HASHES) else None
    if says(_PASSWORD) or (says(_FLAG) and not says(r"\b(?:mkdir|cp|git|ls) ")):
        return "password"
    if look == "chosen":
        return "password" if says(_AFTER_A_USER) or (says(_ACCOUNT) and says(_LAST_ARGUMENT)) else None
    if says(_SECRET) or says(_SECRET, after) or says(_PASSWORD, after):
        return "secret"
    return "password" if any(map(says, (_ACCOUNT, _AFTER_A_USER, _JOINED_TO_A_USER, _LAST_ARGUMENT))) else None
