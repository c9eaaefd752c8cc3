"""Fuzz the line reader, the JSON parser and every reader. Needs atheris; the first folder gains new inputs.

python tests/transcripts/fuzz_readers.py SCRATCH_FOLDER samples/formats -max_total_time=60
"""

import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["recovery"]):
    from recovery.core.errors import TranscriptError
    from recovery.transcripts import read_all
    from recovery.transcripts.ending import judge_ending
    from recovery.transcripts.readers import agents

    agents()  # imports every reader while imports are instrumented


def check(path, content):
    path.write_bytes(content)
    with suppress(TranscriptError):
        for session in read_all(path):
            judge_ending(session)
            for turn in session.turns:
                assert turn.line >= 1
                turn.text.encode()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        atheris.Setup(sys.argv, lambda content: check(Path(folder) / "input", content))
        atheris.Fuzz()
