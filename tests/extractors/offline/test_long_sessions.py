from extractors import offline
from extractors.turns import Turn
from tests.chat import DECISION


def test_a_point_is_found_in_any_stretch_and_listed_once(monkeypatch):
    monkeypatch.setattr(offline, "STRETCH_CHARS", 500)
    late = "We chose gzip for the nightly export rather than zstd, because the partner's importer cannot read zstd."
    routine = [("user", "continue"), ("agent", "Reading the next file.")] * 20
    said = [("agent", DECISION), *routine, ("agent", DECISION), *routine, ("agent", late)]
    items = offline.extract([Turn(line, role, text) for line, (role, text) in enumerate(said, 1)]).items
    assert sorted("gzip" in item.statement for item in items) == [False, True]
    assert len(said) in [item.evidence[0].line for item in items]
