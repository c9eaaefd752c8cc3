import pytest
from vcr.errors import CannotOverwriteExistingCassetteException

from extractors.llm import extract, open_model
from tests.extractors.llm.scenarios import CHOICE, FAILURE, FAILURES, PROVIDERS, TURNS, cassette


@pytest.fixture(params=PROVIDERS)
def model(request, dead_port, pauses):
    path = "/v1" if request.param == "openai" else ""
    return open_model(f"{request.param}:test", f"http://127.0.0.1:{dead_port}{path}")


def test_an_answer_becomes_grounded_items(model):
    with cassette(model.provider, "success") as tape:
        result = extract(TURNS, model)
    assert (result.extractor, result.problems, tape.play_count) == (f"{model.provider}:test", [], 1)
    decision, rule = result.items
    assert (decision.statement, decision.score, decision.trusted) == ("The export queue lives in Postgres.", 0.9, True)
    assert [(e.line, e.quote) for e in decision.evidence] == [(7, CHOICE.rstrip(".")), (4, FAILURE)]
    assert (decision.why, decision.rejected[0].option) == ("Two workers locked the SQLite file.", "SQLite")
    assert (decision.files, decision.date) == (["jobs/queue.py"], "2026-03-05")
    assert (rule.kind, rule.by, rule.score) == ("constraint", "user", 0.4)
    assert "1 of 3 items had no quote" in result.doubts[0]


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_is_one_line_and_never_raises(model, name):
    _, requests, words = FAILURES[name]
    with cassette(model.provider, name) as tape:
        result = extract(TURNS, model)
    assert (result.extractor, result.items, tape.play_count) == (f"{model.provider}:test", [], requests)
    (problem,) = result.problems
    assert words in problem
    assert "\n" not in problem


def test_a_changed_request_does_not_replay_the_old_answer(model):
    with cassette(model.provider, "success") as tape:
        try:
            items = extract(TURNS[:-1], model).items
        except CannotOverwriteExistingCassetteException:  # only one of the SDKs turns this into its own error
            items = []
    assert (items, tape.play_count) == ([], 0)
