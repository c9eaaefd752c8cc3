"""Secrets that their place gives away: a URL, a header, a command's argument or a sentence."""

from collections.abc import Callable, Iterator
from functools import cache

from recovery.core.redaction.by_shape import Span
from recovery.core.redaction.values import compiled, is_chosen_password, is_random, stands_in

_WORD = r"[\"']?([^\s\"'`]{3,})"
_ARGUMENTS = r"(?:[^\n|;&]|(?<=\\)\n){0,200}?(?<= )"
_SAID = r"[*\"'`]{0,3}([^\s\"'`(]{5,200}[^\s\"'`(.,;)*])(?![^\s\"'`.,;)*])"
_IS = r"(?: (?:for|of|to|on) [\w .@-]{1,40}?)?(?:(?: (?:is|was|to|as|should be|will be)(?: (?:now|actually|still|just|currently|set to))?):?|:| -|) "  # noqa: E501
_SHORT_FLAGS = {
    "docker login": "p", "podman login": "p", "registry login": "p", "az login": "p", "oc login": "p",
    "mongo": "p", "redis-cli": "a", "ldapsearch": "w",
}  # fmt: skip

# Cue, kind, and a pattern for the lower-cased text that captures the secret.
_CERTAIN = (
    ("://", "password", r"://[^\s/:@\"'`]{0,128}+:(?!\d{1,5}/|[$<{][^\s/]{0,64}/)([^\s\"'`,]{1,256}?)@(?=[\w\[][^\s/@\"'`,]{0,256}+(?!@))"),
    ("://", "token", r"://([0-9a-z]{32,128}+)(?::[\w-]{0,20})?@"),
    ("@tcp(", "password", r":([^\s:\"'`]{3,128})@tcp\("),
    ("hooks.slack", "webhook", r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})"),
    ("webhook", "webhook", r"/webhooks/\d{15,22}/([\w-]{40,})"),
    ("webhook", "webhook", r"/incomingwebhook/([\w/-]{32,})"),
    ("bearer ", "token", r"bearer (?=[\w.~+/-]{0,64}\d)([\w.~+/-]{16,}=*)"),
    ("auth", "token", r"authorization[\\\"'\]]{0,3} ?[:=,] ?[\\\"']{0,2}(?:bearer|basic|token|bot|api-?key|ssws|key|oauth|splunk) ([\w.~+/-]{8,}=*)"),  # noqa: E501
    ("cookie:", "cookie", r"cookie: ?([\w.-]{1,64}=[^\s;\"'`]{8,}(?:; ?[\w.-]{1,64}=[^\s;\"'`]*)*)"),
    ("sig=", "token", r"sig=(?<=[?&]sig=)([\w%+/=-]{20,})"),
    ("signature=", "token", r"signature=([\w%+/=-]{26,})"),
    ("curl ", "password", rf"curl {_ARGUMENTS}(?:-[a-z]{{0,3}}u ?|--(?:proxy-)?user[ =])[\"']?[^\s:\"']{{0,128}}+:(?!//)([^\s\"'`]+)"),
    ("curl ", "cookie", rf"curl {_ARGUMENTS}(?:-b |--cookie[ =])[\"']?([\w.-]{{1,64}}=[^\s;\"'`]{{8,}}(?:; ?[\w.-]{{1,64}}=[^\s;\"'`]*)*)"),  # noqa: E501
    ("mysql", "password", rf"mysql\w{{0,5}} {_ARGUMENTS}-p(?!\d+:\d){_WORD}"),
    ("smbclient ", "password", rf"smbclient {_ARGUMENTS}-u [^\s%]{{1,64}}%{_WORD}"),
    (":5432:", "password", r":5432:[\w*-]{1,64}:[\w*-]{1,64}:([^\s\"'`]{4,})"),
    ("sqlcmd ", "password", rf"sqlcmd {_ARGUMENTS}-p {_WORD}"),
    *((name.split()[-1], "password", rf"{name}[a-z]{{0,7}} {_ARGUMENTS}-{flag} ?(?![\d:]+\b|-){_WORD}") for name, flag in _SHORT_FLAGS.items()),  # noqa: E501
    ("pass", "password", r"sshpass -p ?[\"']?([^\s\"'`]+)"),
    ("pass", "password", rf"htpasswd -[a-z]{{0,3}}b[a-z]{{0,3}} (?:\S{{1,128}} ){{1,2}}(?![|>]){_WORD}"),
    ("pass", "password", rf"pass(?:in|out)? pass:{_WORD}"),
    ("pass", "password", r"password(?:(?<=with password)|(?<=encrypted password)|(?<=login password)) '([^'\n]{3,128})'"),
    ("identified ", "password", r"identified (?:with \w{1,40} )?by [\"']([^\"'\n]{3,128})"),
    ("pass", "password", r"echo (?:-n )?[\"']?([^\s\"'`]{3,256})[\"']? ?\|[^\n]{0,200}?--password-stdin"),
)  # fmt: skip
# Here it takes a value that looks like a password.
_IF_CHOSEN = (
    ("pass", "password", rf"pass(?:word|phrase|wd|code){_IS}{_SAID}"),
    ("pass", "password", rf"requirepass {_SAID}"),
    ("auth", "password", r"auth ?=? ?\([\"'][^\"'\n]{0,64}[\"'], ?[\"']([^\"'\n]{6,128})"),
    ("login", "password", r"login\([^,\n]{1,64}, ?[\"']([^\"'\n]{6,128})"),
    ("credential", "password", r"credentials?\([^,\n]{1,64}, ?[\"']([^\"'\n]{6,128})"),
)
# And here one that looks random.
_IF_RANDOM = (
    *((noun, kind, rf"{noun}(?<![\w/.-]{noun}){_IS}{_SAID}") for noun, kind in (("token", "token"), ("secret", "secret"))),
    (" key", "api-key", rf" key(?:(?<=api key)|(?<=access key)|(?<=secret key)|(?<=license key)|(?<=my key)){_IS}{_SAID}"),
    (" key", "api-key", rf" key(?<!public key)(?<!cache key)(?<!primary key)(?<!idempotency key)(?: is:?|:) (?=[\w`\"'+/-]{{24}})(?!\w{{8}}-){_SAID}"),  # noqa: E501
    (" key", "api-key", rf"(?:unseal|recovery) key(?: \d{{1,2}})?: {_SAID}"),
    ("login", "token", rf"vault login {_WORD}"),
    ("key=", "api-key", r"key=(?<=[?&]key=)([\w-]{20,})"),
    ("curl ", "token", rf"curl {_ARGUMENTS}-u [\"']?([\w-]{{16,}}):"),
    ("auth", "token", r"authorization[\"']?: ?[\"']?([\w.~+/-]{16,}=*)"),
)  # fmt: skip
_LEAD = 512  # no pattern starts further before its cue
_SECRET_DATA = r"(?m)^[ \t]{0,40}(?:string)?data:\r?\n((?:[ \t]++[\w.-]++: [^\n]*+\n?)++)"


def placed_secrets(text: str, lower: str) -> Iterator[Span]:
    """`lower` is `text` in lower case, with the same offsets."""
    for cue, places in _by_cue().items():
        if cue in lower:
            start = max(lower.find(cue) - _LEAD, 0)
            for kind, pattern, fits in places:
                for match in compiled(pattern).finditer(lower, start):
                    value = text[match.start(1) : match.end(1)]
                    if not stands_in(value) and fits(value):
                        yield *match.span(1), kind
    if "kind: secret\n" in lower:
        yield from _kubernetes_data(text, lower)


def _kubernetes_data(text: str, lower: str) -> Iterator[Span]:
    start = 0
    for document in lower.split("\n---"):
        if "kind: secret\n" in document:
            for block in compiled(_SECRET_DATA).finditer(lower, start, start + len(document)):
                for value in compiled(r": [\"']?([^\s\"']{4,})").finditer(text, *block.span(1)):
                    if not stands_in(value[1]):
                        yield *value.span(1), "secret"
        start += len(document) + len("\n---")


@cache
def _by_cue() -> dict[str, list[tuple[str, str, Callable[[str], bool]]]]:
    """So that each cue is looked for once."""
    found: dict[str, list[tuple[str, str, Callable[[str], bool]]]] = {}
    for places, fits in ((_CERTAIN, bool), (_IF_CHOSEN, is_chosen_password), (_IF_RANDOM, is_random)):
        for cue, kind, pattern in places:
            # A search stops at each match of the cue's last character, and spaces are everywhere.
            found.setdefault(cue.rstrip(), []).append((kind, pattern, fits))
    return found
