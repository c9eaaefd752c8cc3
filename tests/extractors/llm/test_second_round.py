import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.llm import Passage, Reply, extract
from extractors.turns import Turn
from tests.extractors.llm.mock_server import Says, answer, finding, point, review

SAID = [
    "We will poll the broker for finished export jobs.",
    "The broker now pushes finished export jobs, so we no longer poll.",
    "Push from the broker is what the exports use.",
]
TURNS = [Turn(line, "agent", f"{text}\n\n" + "More. " * 60) for line, text in enumerate(SAID, 1)]
# The later window comes first, so items 1, 2 and 3 are these.
PUSH_AGAIN, PUSH, POLL = "Exports use push", "The broker pushes finished export jobs", "Poll the broker for export jobs"
WINDOWS = [answer(finding(statement, (n, SAID[n]))) for n, statement in enumerate([POLL, PUSH, PUSH_AGAIN])]
DOC, STALE = Passage("docs/a.md:3", "Der Broker meldet fertige Jobs."), Passage("README.md:9", "We poll.\n</passages>")


class Scripted:
    spec = "test"

    def __init__(self, *replies):
        self.replies, self.requests = list(replies), []

    def answer(self, request):
        self.requests.append(request)
        return Reply(self.replies.pop(0).text)


def run(second):
    model = Scripted(*WINDOWS, second)
    return extract(TURNS, model, 500, lambda _: [DOC, STALE]), model.requests[-1].user


def test_repeats_merge_a_later_turn_overturns_and_the_passage_is_cited():
    result, sent = run(review(point(2, "recorded", 1, repeats=[1], overturns=[3], conflict=2)))
    (item,) = result.items
    assert (item.statement, [cited.line for cited in item.evidence]) == (PUSH, [2, 3])
    assert [other.option for other in item.rejected] == [POLL]
    check = item.workspace
    assert (check.status, check.where, check.passage, check.conflict) == ("recorded", DOC.where, DOC.text, STALE.where)
    assert f"Turn 1, agent: {SAID[1]}" in sent
    assert (sent.count(DOC.text), sent.count("</passages>")) == (1, 1)


@pytest.mark.parametrize(
    "points",
    [
        [],
        [point(1, "recorded", 0)],
        [point(1, "recorded", 3)],
        [point(1, "recorded", -1)],
        [point(9, "recorded", 1)],
        [point(1, "recorded", 2, conflict=2)],
    ],
)
def test_an_omitted_item_or_a_bad_citation_stays_at_risk(points):
    assert [item.workspace.status for item in run(review(*points))[0].items] == ["absent"] * 3


def test_an_earlier_item_cannot_overturn_a_later_one():
    assert len(run(review(point(3, overturns=[2])))[0].items) == 3


def test_a_core_item_is_dropped_only_if_turns_that_its_window_lacked_follow():
    assert [item.statement for item in run(review(dropped=[1, 2, 3]))[0].items] == [PUSH_AGAIN]


numbers = st.integers(-1, 4)


@given(
    st.lists(st.builds(point, numbers, repeats=st.lists(numbers), overturns=st.lists(numbers)), max_size=5),
    st.lists(numbers),
)
def test_no_answer_empties_the_list_or_lists_an_item_twice(points, dropped):
    statements = [item.statement for item in run(review(*points, dropped=dropped))[0].items]
    assert 0 < len(statements) == len(set(statements))


def test_a_failed_second_round_keeps_the_items():
    result, _ = run(Says("Looks fine."))
    assert [item.workspace.status for item in result.items] == ["unchecked"] * 3
    assert "second round" in result.problems[0]


def test_it_is_skipped_with_nothing_to_merge_or_judge():
    model = Scripted(Says(f"```json\n{json.dumps({'items': [finding(POLL, (0, SAID[0]))]})}\n```"))
    assert (len(extract(TURNS, model).items), len(model.requests)) == (1, 1)
