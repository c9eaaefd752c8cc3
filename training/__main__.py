"""usage: python -m training ARCHIVE"""

import argparse
from pathlib import Path

import orjson

from training.corpus import load
from training.fit import fit

SHIPPED = Path(__file__).parent.parent / "extractors/offline/weights.json"

parser = argparse.ArgumentParser(description="Fit the offline extractor's weights.")
parser.add_argument("archive", type=Path, help="the folder of transcripts that labels.jsonl names")
parser.add_argument("--out", type=Path, default=SHIPPED)
arguments = parser.parse_args()
arguments.out.write_bytes(orjson.dumps(fit(list(load(arguments.archive)))) + b"\n")
