"""What a model is asked beside the items, and that no part of a session is paid for twice."""

import json
import shutil

import pytest

from extractors.llm.answer import Answer
from recovery.store import records
from recovery.store.rewording import reworded
from tests.chat import DECISION
from tests.extractors.llm.mock_server import MockServer, Says, answer, finding, point, review

SQLITE = finding("Prices are cached in SQLite", (2, DECISION), questions=["Where are costs kept?"], before="Redis")
RULE = "Never round a price before the total is known, because the tax office rejects it."


@pytest.fixture
def read(cli, chat, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")

    def run(*replies, model="openai:test", flags=()):
        with MockServer(*replies or [answer()]) as server:
            words = ["--model", model, "--base-url", server.url("openai"), "--no-index", "--json", *flags]
            return cli(chat.path, *words).json, [json.dumps(each.body) for each in server.requests]

    chat.decide()
    return run


def whole_answer():
    quote, made_up = {"turn": 2, "text": DECISION}, {"turn": 2, "text": "Words that nobody in this session ever said"}
    state = [{"quote": each, "role": "done", "text": text} for each, text in ((quote, "The cache"), (made_up, "More"))]
    parts = {"settled": [{"quote": quote, "statement": "Kiosks work offline", "before": ""}], "state": state}
    return Says(
        json.dumps(
            {"items": [SQLITE], **parts, "given_up": [{"quote": quote, "text": "Redis"}], "title": "Price cache"}
        )
    )


def test_the_schema_asks_for_every_field():
    schema = Answer.model_json_schema()
    for shape in (schema, *schema["$defs"].values()):
        assert shape["required"] == list(shape["properties"])
    assert '"default"' not in json.dumps(schema)


def test_the_state_is_grounded_and_outlives_an_offline_pass(read, cli, chat):
    report, _ = read(whole_answer())
    (item,), reading = report["items"], report["reading"]
    assert (item["questions"], item["before"], reading["title"]) == (["Where are costs kept?"], "Redis", "Price cache")
    assert [fact["text"] for fact in reading["state"] + reading["given_up"]] == ["The cache", "Redis"]
    assert reading["settled"][0]["id"] not in ("", item["id"])
    assert cli(chat.user("Thanks").path, "--no-index", "--json").json["reading"] == reading


def test_forgetting_a_point_takes_the_models_account_of_it_too(read, cli):
    report, _ = read(whole_answer())
    cli("forget", report["items"][0]["id"])
    assert not any(cli("show", report["session"]["id"], "--json").json["reading"].values())


def test_a_point_is_the_users_only_if_it_cites_a_turn_of_theirs(read):
    agreed = finding("SQLite it is", (2, DECISION), (3, "yes"), by="user")
    report, _ = read(answer(SQLITE | {"by": "user"}, agreed))
    assert [item["by"] for item in report["items"]] == ["agent", "user"]


def test_a_reading_is_not_paid_for_again_unless_the_user_asks(read, home, repo):
    read(answer(SQLITE))
    shutil.rmtree(home / "cache")
    report, sent = read()
    assert (sent, [item["statement"] for item in report["items"]]) == ([], [SQLITE["statement"]])
    assert len(read(answer(SQLITE), flags=["--force"])[1]) == 1
    assert len(read(answer(SQLITE), model="openai:better")[1]) == 1


def test_a_session_that_has_grown_is_read_from_where_the_reading_stopped(read, chat, home):
    read(answer(SQLITE))
    shutil.rmtree(home / "cache")
    chat.user(RULE).agent("Understood.")
    report, sent = read(answer(finding("Round only the total", (5, RULE), by="user")), review(point(1), point(2)))
    new_part = sent[0].rpartition("<transcript>")[2]
    assert (RULE in new_part, "cache server" in new_part) == (True, False)
    assert {item["statement"] for item in report["items"]} == {"Round only the total", SQLITE["statement"]}
    assert read()[1] == []


def test_what_a_point_changed_is_redacted_like_its_other_words(read):
    report, _ = read(whole_answer())
    changed = reworded(records.load(report["session"]["id"]), lambda text: text.replace("Redis", "[gone]"))
    assert changed.report.items[0].before == "[gone]"
