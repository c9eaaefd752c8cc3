"""How often a reader says that it understood only part of a file.

python benchmarks/understood.py FOLDER...
"""

import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from recovery.core.errors import TranscriptError
from recovery.transcripts import read_all

for folder in sys.argv[1:]:
    counts: Counter[str] = Counter()
    places: Counter[str] = Counter()
    start, largest = time.process_time(), 0.0
    for path in sorted(Path(folder).rglob("*")):
        with suppress(TranscriptError):
            for session in read_all(path):
                counts["sessions"] += 1
                if unread := session.unread:
                    counts["with unread prose"] += 1
                    counts["incomplete for it"] += unread.matters
                    largest = max(largest, unread.share)
                    places.update({f"{session.format}: {place}": count for place, count in unread.places.items()})
                    if unread.matters:
                        print(f"{path}: {unread}")
    print(f"{folder}: {dict(counts)}, largest share {largest:.1%}, {time.process_time() - start:.1f} s")
    for place, count in places.most_common(20):
        print(f"  {count:6} {place}")
