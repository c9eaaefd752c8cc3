import pytest

from recovery.core.redaction import redactor
from tests.core.redaction.seeded import SETS, cases


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("side", [0, 1], ids=["leaked", "damaged"])
def test_at_most_three_in_a_hundred_fail(name, side):
    redact = redactor()
    drawn = [case for seed in range(20) for case in cases(name, seed)[side]]
    failed = [case.template for case in drawn if case.fails(redact)]
    assert len(drawn) >= 500
    assert len(failed) <= 0.03 * len(drawn), set(failed)
