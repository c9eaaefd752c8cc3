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
    ("gitlab-token", r"gl(?:pat|rt|dt|ptt)-", 20),
    ("aws-key", r"(?:AKIA|ASIA)(?=[A-Z0-9]{16}\b)", 16),
    ("google-key", r"AIza|GOCSPX-|ya29\.(?:c\.)?|1//0", 24),
    ("slack-token", r"xox[abeprs]-|xapp-", 15),
    ("stripe-key", r"[sr]k_(?:live|test)_|whsec_", 16),
    ("sendgrid-key", r"SG\.[\w-]{22}\.", 40),
    ("token", r"npm_|hf_|pypi-AgE|dckr_pat_|do[opr]_v1_|shp(?:at|ss|ca)_|hv[sb]\.|sntry[su]_|glsa_|sbp_|phx_", 27),
    ("token", r"tskey-|nfp_|figd_|ATATT|dp\.(?:pt|st)\.|AGE-SECRET-KEY-1", 30),
    ("jwt", r"eyJ[\w-]{8,}+\.[\w-]{2,}+\.(?:[\w-]*+\.[\w-]++\.[\w-]++\.)?", 0),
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
    end = 0
    while (start := words.find(_LONG_WORD, end)) >= 0:
        end = words.find(b" ", start)
        if _RANDOM.search(text, start, end):
            for match in _token_pattern().finditer(text, max(start - len("1//"), 0), end):
                if _RANDOM.search(text, match.start() + len("r8_"), match.end()):
                    yield match.start(), match.end(), _TOKENS[(match.lastindex or 0) - 1][0]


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
