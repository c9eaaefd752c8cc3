"""Bounds on input, each far above any real transcript."""

MAX_LINE_BYTES = 64 << 20  # of a JSON Lines record, a line of text, or one string in a JSON document
MAX_DEPTH = 200  # of a JSON document
MAX_RECORD_DEPTH = 1024  # of a JSON Lines record, as in orjson
MAX_LISTED_DAMAGE = 1000
# A compressed file may unpack to the larger of these two.
MAX_UNPACKED_BYTES = 1 << 30
MAX_UNPACKED_RATIO = 200

LINE_TOO_LONG = f"line longer than the limit of {MAX_LINE_BYTES >> 20} MB"
TOO_DEEP = f"JSON nested more than {MAX_DEPTH} levels deep"
