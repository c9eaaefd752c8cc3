"""`index --batch` with the real SDKs, against a loopback server."""

import json
import shutil
from datetime import timedelta

import pytest

from recovery.memory.projects.identity import project_key
from recovery.memory.spending import spent_this_month
from recovery.memory.standing import standing
from recovery.operations.index import batch_results
from recovery.operations.index.batch_results import SentBatches
from recovery.store import log
from tests.chat import DECISION, Chat
from tests.extractors.llm.mock_server import REFUSAL, Says, answer, finding, point, review
from tests.operations.index.batch_server import BatchServer

STATEMENT = "The kiosks keep their price cache in SQLite instead of Redis."
ONE_ANSWER = 0.0005  # ten tokens, at half the price
RESERVED = 1.25


def reply(body):
    return review(point(1)) if '"title": "Review"' in json.dumps(body) else answer(finding(STATEMENT, (2, DECISION)))


@pytest.fixture(params=["anthropic", "openai"])
def server(request):
    with BatchServer(request.param, reply) as running:
        yield running


@pytest.fixture
def index(cli, server, home, repo, tmp_path, monkeypatch):
    monkeypatch.setattr("recovery.operations.index.run._Run.bring_index_level", lambda *_, **__: None)
    (folder := tmp_path / "sessions").mkdir()
    Chat(folder / "one.jsonl", repo.root).decide()
    repo.write("NOTES.md", "The kiosks are blue, and show the price of each thing.")
    home.mkdir(exist_ok=True)

    def run(*flags, settings="", batch=True):
        prices = f'[prices]\n"{server.provider}:test" = {{ input = 0, output = 100 }}'
        (home / "config.toml").write_text(f"{settings}\n{prices}", encoding="utf-8")
        model = ("--model", f"{server.provider}:test", "--base-url", server.url)
        return cli("index", folder, *model, *["--batch"] * batch, "--json", "--jobs", 1, *flags)

    return run


def test_both_rounds_outlast_a_deleted_cache_and_are_paid_once(index, server, home):
    assert (index().status, index().status, server.sizes, spent_this_month()) == (75, 75, [1], RESERVED)
    for status in (75, 0, 0):
        shutil.rmtree(home / "cache")
        server.finish()
        outcome = index()
        assert (outcome.status, outcome.json["problems"]) == (status, [])
    assert (server.sizes, server.unbatched, outcome.json["unread"]) == ([1, 1], [], 0)
    assert spent_this_month() == pytest.approx(2 * ONE_ANSWER)
    assert STATEMENT in "".join(path.read_text(encoding="utf-8") for path in (home / "records").glob("*.jsonl"))
    assert "kiosk" not in str([entry.fields for entry in log.entries(log.SPEND)])


@pytest.mark.parametrize("cause", ["crash", "lost reply"])
def test_a_batch_that_was_taken_but_not_logged_is_found_again(index, server, monkeypatch, cause):
    monkeypatch.setattr(batch_results, "TIME_TO_SHOW_UP", timedelta(0))
    with monkeypatch.context() as patch:
        if cause == "crash":
            patch.setattr(SentBatches, "note", lambda *_, **__: None)
        else:
            patch.setattr(server, "status", 502)
        index()
    server.batches.append({"requests": {"someone-elses": {}}, "metadata": None, "results": None})
    assert (index().status, server.sizes) == (75, [1, 1])
    server.finish()
    assert (index().json["spend"]["requests"], len(server.batches)) == (1, 3)
    assert '"title": "Review"' in json.dumps(server.batches[2]["requests"])


def test_a_batch_that_was_not_taken_is_sent_again(index, server, monkeypatch):
    server.takes, server.status = False, 400
    assert (index().status, spent_this_month()) == (1, 0)
    server.status = 500
    index()
    server.takes, server.status = True, 200
    assert (index().status, server.sizes) == (75, [])
    monkeypatch.setattr(batch_results, "TIME_TO_SHOW_UP", timedelta(0))
    assert (index().status, server.sizes, spent_this_month()) == (75, [1], RESERVED)


def test_unanswered_requests_are_reported_and_tried_three_times(index, server):
    index()
    for outcome, status in (("expired", 75), ("errored", 75), ("expired", 1)):
        server.finish(outcome)
        run = index()
        assert (run.status, f"got no answer ('{outcome}')" in run.err) == (status, True)
    assert (server.sizes, spent_this_month()) == ([1, 1, 1], 0)


def test_a_useless_answer_is_not_bought_again(index, server):
    index()
    server.finish(REFUSAL)
    assert ("refused" in index().err, "refused" in index().err, server.sizes) == (True, True, [1])


def test_the_caps_count_what_is_reserved(index, server, repo, tmp_path):
    Chat(tmp_path / "sessions/two.jsonl", repo.root, session="two").decide().user("Never print at night, please.")
    capped = index(settings="max_monthly_cost = 1")
    assert (capped.status, "Raise max_monthly_cost" in capped.err, server.sizes) == (1, True, [])
    assert (index().status, "Raise --max-cost" in index().err, server.sizes) == (75, True, [1])
    assert "Raise max_monthly_cost" in index("--max-cost", 9, settings="max_monthly_cost = 2").err
    assert (index("--max-cost", 9).status, server.sizes) == (75, [1, 1])


def test_a_workspace_that_changes_every_day_does_not_keep_a_session_waiting(index, server, repo):
    index()
    server.finish()
    index()
    server.finish()
    repo.write("NOTES.md", "The kiosks are green now, and show the price of each thing.")
    assert (index("--max-cost", 9).status, server.sizes, len(server.unbatched)) == (0, [1, 1], 1)


@pytest.mark.parametrize("flags", [(), ("--model", "claude-cli"), ("--model", "exchange:asked")])
def test_only_an_api_takes_batches(cli, flags):
    assert cli("index", "--batch", *flags).status == 2


def test_a_run_that_leaves_sessions_unread_ends_with_a_next_step(cli, chat):
    from recovery.views.results.index import Summary
    from recovery.views.terminal.index import render_summary

    unread = cli("index", chat.decide().path, "--json").json["unread"]
    assert unread == 1
    assert "recover setup" in render_summary(Summary(indexed=1, unread=unread)).splitlines()[-1]


def test_a_run_without_batches_does_not_pay_for_what_a_batch_will_answer(index, server):
    index()
    assert ("Add --batch" in str(index(batch=False).json["notes"]), server.unbatched) == (True, [])


def test_a_batch_links_what_the_batches_read(index, server, repo, tmp_path, home):
    later = "The kiosks now keep their price cache in a JSON file, and no longer in SQLite."

    def linking(body):
        asked = json.dumps(body)
        if '"title": "Links"' in asked:
            link = {"later": 2, "earlier": 1, "reasoning": "The store changed.", "relation": "replaces"}
            return Says(json.dumps({"links": [link]}))
        is_later = "second thoughts" in asked and '"title": "Review"' not in asked
        return answer(finding(later, (2, DECISION))) if is_later else reply(body)

    server.reply = linking
    Chat(tmp_path / "sessions/two.jsonl", repo.root, "two", day="2026-03-09").decide().agent("No second thoughts.")
    for _ in range(3):
        assert index("--max-cost", 9).status == 75
        shutil.rmtree(home / "cache")
        server.finish()
    assert (index().json["links"], index().status) == (1, 0)
    assert (server.sizes[2:], server.unbatched) == ([1], [])
    assert [point["statement"] for point in standing(project_key(repo.root)).points()] == [later]
