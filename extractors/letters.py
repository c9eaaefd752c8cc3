"""What makes a word in scripts other than English, where `\\w` and `str.lower` fall short."""

import re
import unicodedata

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
UNSPACED = f"{CJK}\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3"  # with Thai, Lao, Burmese and Khmer: compared by pairs
# Python's \w leaves out vowel signs, which cuts each word of an Indic script to pieces. The gap holds the full stops.
WITH_VOWEL_SIGNS = "\u0780-\u07b1\u0900-\u0963\u0966-\u0df3\u0f40-\u0fbc"

# Accents, Hebrew and Arabic vowel points, and invisible joiners: people type words with and without them.
_OPTIONAL = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670\u200c\u200d]")
_PLAIN = {0x131: "i", 0x142: "l", 0x141: "L", 0xF8: "o", 0xD8: "O", 0x111: "d", 0x110: "D", 0xDF: "ss"}


def plain(text: str) -> str:
    """One spelling for those that count as the same: İstanbul and Istanbul, café and cafe, full-width letters."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _OPTIONAL.sub("", unicodedata.normalize("NFKD", text))).translate(_PLAIN)
