from queue import Queue

from advisory.generate import generate
from advisory.model import Advisory


def replay(scans: Queue) -> list[Advisory]:
    return [generate(scan) for scan in iter(scans.get, None)]
