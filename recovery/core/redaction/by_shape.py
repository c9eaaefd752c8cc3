"""Secrets that their shape gives away: vendors' tokens, JWTs and private keys."""

import re
from collections.abc import Iterator
from functools import cache

Span = tuple[int, int, str]  # start, end, kind

# Kind, prefix, and the fewest characters that follow it.
_TOKENS = (
    ("anthropic-key", r"sk-ant-", 20),
    ("api-key", r"sk-|gsk_|xai-|pplx-|r8_|tvly-|lsv2_|pcsk_|lin_api_|ntn_|PMAK-|sb_secret_|dapi(?=[0-9a-f]{32})", 28),
    ("github-token", r"gh[pousr]_|github_pat_", 20),
    (
        "gitlab-token",
        r"gl(?:pat|rt|dt|ptt|cbt|ft|ffct|imt|agent|oas|soat)-(?=[\w-]{20})(?:[\w-]{27,300}+\.(?:\w\w\.)?(?=\w{9}\b))?|GR1348941",
        9,
    ),
    ("aws-key", r"(?:AKIA|ASIA|ABIA|ACCA)(?=[A-Z0-9]{16}\b)", 16),
    ("google-key", r"AIza|GOCSPX-|ya29\.(?:c\.)?|1//0", 24),
    ("slack-token", r"(?:xoxe\.)?xox[abcdeoprs]-|xapp-", 15),
    ("stripe-key", r"[sr]k_(?:live|test|prod)_|whsec_", 16),
    ("sendgrid-key", r"SG\.[\w-]{22}\.", 40),
    (
        "token",
        r"(?:npm|hf)_(?=[^\W_]{20})|pypi-AgE|dckr_pat_|do[opr]_v1_|shp(?:at|ss|ca|pa)_|hv[sb]\.|sntry[su]_|glsa_|sbp_|phx_",
        27,
    ),
    ("token", r"tskey-|nfp_|figd_|ATATT|dp\.(?:pt|st|sa|ct)\.|AGE-SECRET-KEY-1", 30),
    ("token", r"api_org_|CLOJARS_|duffel_(?:live|test)_|EZ[AT]K|FLWSECK[_-]|fo1_|fio-u-|HRKU-|pscale_|pnu_|rdme_", 30),
    ("token", r"rubygems_|tk-us-|xkeysib-|shippo_(?:live|test)_|sq[uap]_|sgp_|tfp_|AQVN|AKCp|cmVmd|eyJrIjoi", 32),
    ("token", r"nvapi-|dnkey-|s-s4t2(?:ud|af)-|CFPAT-|bkua_|CCIPAT_|ATBB|vc[pk]_|pat-(?:na|eu)\d-|ZXlK", 28),
    ("token", r"NR(?:AK|II|JS)-|sq0(?:atp|csp)-|LTAI|sm_[aps]at_|API-(?=[A-Z0-9]{26}\b)", 16),
    ("token", r"(?:pul-|key-|SK|ico-(?=\w{32}\b)|v1\.0-\w{24}-)(?:(?<=ico-)|(?=[0-9a-f]{32}))", 32),
    ("token", r"pat\w{14}\.(?=[0-9a-f]{64})|dt0c01\.\w{24}\.|\w{14}\.atlasv1\.|EAA[A-Za-z](?=[^\W_]{56})", 56),
    ("token", r"[ps]at\.[\w-]{22}\.\w{24}\.|A3-[A-Z0-9]{6}-|access-(?:sandbox|development|production)-(?=\w{8}-)", 20),
    ("token", r"[0-9a-f]{32}-us(?=\d\d?\b)|[MNO][^\W_]{23,25}\.[\w-]{6}\.(?=[\w-]{27,38}(?![\w-]))", 1),
    ("jwt", r"eyJ[\w-]{8,}+\.[\w-]{2,}+\.(?:[\w-]*+\.[\w-]++\.[\w-]++\.)?", 0),
)
# Tokens that are more than one word: a cue that is quick to look for, and the pattern.
_PUNCTUATED = (
    *((cue, rf"{cue}(?<!\w{cue})[\w+/]{{50,}}=*") for cue in ("ABSK", "ops_eyJ", "fm2_", "glc_", "bedrock-api-key-")),
    ("sha256~", r"sha256~[\w-]{43}"),
    ("Q~", r"(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{31,34}"),
    (":AA", r"(?<!\d)\d{8,12}:AA[\w-]{32,}"),
    ("A" * 21, r"(?<![\w+/%])A{21,22}(?!AA)(?=\w{0,90}%)[\w%]{70,}"),
)
_WORD_BYTES = bytes(ord("w" if chr(byte).isalnum() or chr(byte) in "_-." else " ") for byte in range(256))
_LONG_WORD = b"w" * 20
_RANDOM = re.compile(r"[0-9A-Z]")  # which kebab-case and snake_case names lack

_KEY_EDGE = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
# Lines of base64 with a little between them: a newline, quotes, a line number. Headers may come first.
_KEY_BODY = r"(?s).{0,120}?[A-Za-z0-9+/=]{40,}+(?:.{1,24}?[A-Za-z0-9+/=]{40,}+)*+(?:\s[A-Za-z0-9+/=]++(?![^\n]))?"


def tokens(text: str, narrow: bytes) -> Iterator[Span]:
    """`narrow` is `text` at a byte a character. Only its long words are looked at."""
    words = narrow.translate(_WORD_BYTES) + b" "
    if (end := words.find(_LONG_WORD)) < 0:
        return
    for cue, pattern in _PUNCTUATED:
        if cue[-1] in text and cue in text:  # one character is far quicker to look for
            yield from ((*match.span(), "token") for match in re.finditer(pattern, text))
    while (start := words.find(_LONG_WORD, end)) >= 0:
        end = words.find(b" ", start)
        if _RANDOM.search(text, start, end):
            done = 0
            for at in _token_starts(text, start, end):
                if at >= done and (match := _token_pattern().match(text, at, end)):
                    done = match.end()
                    if _RANDOM.search(text, at + len("r8_"), done):
                        yield at, done, _TOKENS[(match.lastindex or 0) - 1][0]


def _token_starts(text: str, start: int, end: int) -> Iterator[int]:
    """Where in a long word a token could start. Trying every character takes far longer."""
    if text.endswith("1//", 0, start):
        yield start - len("1//")
    yield from range(start, start + (4 if text.endswith(("\\", "%", "[", ";"), 0, start) else 1))
    while start := text.find(".", start, end) + 1:
        yield start


@cache
def _token_pattern() -> re.Pattern[str]:
    shapes = "|".join(rf"((?:{prefix})[\w-]{{{length},}})" for _, prefix, length in _TOKENS)
    # A token starts a word, or follows an escape that was left as text: \n, %3D, a colour code.
    return re.compile(rf"(?:(?<![\w-])|(?<=\\[nrt])|(?<=%[23]\w)|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))(?:{shapes})", re.ASCII)


def private_keys(text: str) -> Iterator[Span]:
    """Each end is followed inwards on its own, since clipping may have taken the other."""
    if "PRIVATE KEY" not in text:
        return
    body = re.compile(_KEY_BODY)
    edges = list(_KEY_EDGE.finditer(text))
    for number, edge in enumerate(edges):
        if edge[1] == "BEGIN":
            after = edges[number + 1] if number + 1 < len(edges) else None
            if found := body.match(text, edge.end(), after.start() if after else len(text)):
                yield edge.start(), found.end(), "private-key"
        elif found := body.match(text[edges[number - 1].end() if number else 0 : edge.start()][::-1]):
            yield edge.start() - found.end(), edge.end(), "private-key"
