import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.schema import Evidence, Item, WorkspaceCheck
from recovery.core.options import DEFAULT_THRESHOLD
from recovery.workspace.risk import CLOSE_CALL, judge, risk

SCORES = st.lists(st.floats(0, 1), max_size=8)


def item(score, status="absent", trusted=False, chance=None):
    check = WorkspaceCheck(status=status) if chance is None else WorkspaceCheck(status="recorded", doubt=1 - chance)
    cited = [Evidence(line=1, quote="words")]
    return Item(
        kind="decision", by="user", statement="A", score=score, trusted=trusted, evidence=cited, workspace=check
    )


def verdict(*items):
    return judge(list(items), [], DEFAULT_THRESHOLD)[0]


@pytest.mark.parametrize("score", [0.9, 1.0])
def test_one_core_point_at_risk_is_enough(score):
    items = [item(score, trusted=True), item(1.0, "recorded", trusted=True)]
    assert judge(items, [], DEFAULT_THRESHOLD) == ("recover", "1 of 2 points was not found in the workspace")


def test_excerpts_are_not_counted_as_points():
    assert (
        judge([item(1.0), item(1.0, "recorded")], [], 0)[1]
        == "worth a look: 1 of 2 excerpts was not found in the workspace"
    )
    both = [item(1.0, trusted=True), item(1.0), item(1.0)]
    assert judge(both, [], 0)[1] == "worth a look: 1 point and 2 excerpts were not found in the workspace"


def test_what_the_workspace_has_in_part_is_counted_apart():
    absent, partly = item(1.0, trusted=True), item(1.0, "outcome_only", trusted=True)
    reasons = [
        judge(items, [], 0)[1] for items in ([absent] * 3 + [partly] * 8, [partly], [absent, item(1.0, "outcome_only")])
    ]
    assert reasons == [
        "3 of 11 points were not found in the workspace and 8 were found only in part",
        "1 of 1 point was found in the workspace only in part",
        "worth a look: 1 point was not found in the workspace and 1 excerpt was found only in part",
    ]


def test_minor_points_add_up():
    assert [verdict(*[item(0.4, trusted=True)] * count) for count in (1, 2, 3)] == ["discard", "unsure", "recover"]


def test_a_real_open_question_is_enough_however_minor():
    assert verdict(item(0.4, trusted=True).model_copy(update={"kind": "open_question"})) == "recover"


def test_a_faint_excerpt_is_discarded_only_beside_a_record():
    assert verdict(item(0.3)) == "unsure"
    assert verdict(item(0.3), item(0.7, "recorded")) == "discard"


def test_likely_excerpts_add_up_and_faint_ones_do_not():
    assert verdict(*[item(0.45)] * 4) == "recover"
    assert verdict(*[item(0.15)] * 40) == "discard"


def test_a_close_call_is_unsure():
    items = [item(0.6, trusted=True)]
    assert judge(items, [], risk(items) * 1.01)[0] == "unsure"
    assert judge(items, [], risk(items) / CLOSE_CALL * 1.01)[0] == "discard"


def test_uncertain_records_still_carry_risk():
    assert verdict(*[item(0.9, chance=0.6)] * 3) == "unsure"
    assert verdict(*[item(0.9, chance=0.99)] * 3) == "discard"


def test_nothing_at_risk_is_discarded_at_any_threshold():
    assert judge([item(1.0, "recorded")], [], 0) == ("discard", "the workspace already holds the only excerpt")


@given(SCORES, st.floats(0, 100))
def test_doubts_and_unchecked_items_rule_out_discarding(scores, threshold):
    items = [item(score) for score in scores]
    assert judge(items, ["the end is missing"], threshold)[0] != "discard"
    assert judge([*items, item(0.0, "unchecked")], [], threshold)[0] != "discard"


@given(SCORES, st.floats(0, 1), st.booleans())
def test_one_more_point_at_risk_never_makes_a_session_safer(scores, score, trusted):
    items = [item(one) for one in scores]
    order = ["discard", "unsure", "recover"].index
    assert order(verdict(*items, item(score, trusted=trusted))) >= order(verdict(*items))
