from queue import Queue

from advisory.generate import generate
from advisory.replay import replay

SCAN = {"id": "s-104", "hits": [{"package": "libfoo", "cve": "CVE-2026-0001", "severity": "high"}]}


def test_replay_matches_original():
    scans = Queue()
    scans.put(SCAN)
    assert replay(scans) == [generate(SCAN)]
