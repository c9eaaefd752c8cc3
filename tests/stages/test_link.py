"""A model's links between points: what they retire, what they cost, and what they outlive."""

import json
import re
import shutil

import pytest

import recovery
from extractors.llm import ModelError
from recovery.agents.mcp import reading
from recovery.memory.standing import standing
from recovery.stages.link.linking import link
from recovery.stages.model.stage import ModelStage
from tests.builders import record, save
from tests.chat import DECISION, Chat
from tests.extractors.llm.mock_server import finding
from tests.linking import AGAIN, NEW, OLD, OTHER, QUESTION, Judge, judged, links_for


def stands(key):
    return {each.statement for each in standing(key).positions()}


def test_the_later_point_replaces_the_earlier_in_whatever_order_they_were_read(key, say, cli):
    new, _ = say(9, NEW), say(5, OTHER)
    judged(key)
    old = say(2, OLD)
    (request,) = judged(key, (NEW, "replaces", OLD), (OLD, "replaces", NEW))
    assert (stands(key), OTHER in request.user) == ({NEW, OTHER}, False)
    assert cli("show", old, "--json").json["item"]["superseded_by"] == new
    hits = {hit.id: hit.superseded_by for hit in recovery.search("Supabase usage events telemetry").results}
    assert hits[old] == new


def test_with_no_model_nothing_is_retired(key, say):
    say(1, "Keep the price cache in SQLite instead of Redis.")
    say(2, "Keep the price cache in Redis instead of SQLite.")
    assert len(stands(key)) == 2


def test_a_no_is_remembered(key, say, home):
    say(1, OLD), say(2, NEW)
    assert len(judged(key)) == 1
    shutil.rmtree(home / "cache")
    assert judged(key) == []


def test_an_agents_remark_only_disputes_the_users_rule(key, say, cli):
    say(1, OLD, by="user"), say(2, NEW)
    judged(key, (NEW, "replaces", OLD))
    (dispute,) = standing(key).disputes()
    assert (stands(key), "Your rule stays" in cli("link").out) == ({OLD, NEW}, True)
    cli("dismiss", dispute.id)
    assert (stands(key), standing(key).disputes()) == ({OLD, NEW}, [])
    assert cli("confirm", dispute.id, "--json").json["link"]["review"] == "confirmed"
    assert (stands(key), standing(key).disputes()) == ({NEW}, [])


def test_one_dismissal_settles_all_that_was_said_against_a_rule_so_far(key, say, cli):
    against = [f"Usage events are posted to {service}." for service in ("Kafka", "Segment", "Plausible")]
    rule, again, other = say(1, OLD, by="user"), say(2, AGAIN), say(3, OTHER, by="user")
    said = [say(day, text) for day, text in enumerate(against, 4)]
    judged(
        key, (AGAIN, "repeats", OLD), (against[0], "replaces", AGAIN), *((it, "replaces", OLD) for it in against[1:])
    )
    assert {link.earlier for link in standing(key).every_link() if link.later in said} == {rule, again}
    say(8, ink := "Receipts are printed on plain paper.")
    judged(key, (ink, "replaces", OTHER))
    cli("dismiss", next(link.id for link in standing(key).disputes() if link.earlier == rule))
    assert ([link.earlier for link in standing(key).disputes()], OLD in stands(key)) == ([other], True)
    new = say(9, NEW)
    judged(key, (NEW, "replaces", OLD))
    assert (rule, new) in [(link.earlier, link.later) for link in standing(key).disputes()]


def test_links_and_their_reviews_follow_sessions_that_are_placed_in_another_project(key, cli):
    def place(project):
        for day, text in enumerate((OLD, AGAIN, NEW), 1):
            made = record(f"day{day}", [text], {1: text}, project=project, extractor="model")
            made.report.session.ended = f"2026-03-0{day}T10:00:00Z"
            made.report.items[0].before = OLD if text == NEW else ""
            save(made)

    place("e15e00000000")
    judged("e15e00000000", (AGAIN, "repeats", OLD), (NEW, "replaces", OLD))
    cli("dismiss", next(link.id for link in standing("e15e00000000").every_link() if link.relation == "repeats"))
    place(key)
    assert (stands(key), judged(key)) == ({AGAIN, NEW}, [])
    cli("dismiss", next(link.id for link in standing(key).every_link() if link.relation == "replaces"))
    assert stands(key) == {OLD, AGAIN, NEW}


def test_repeats_are_given_once_and_retired_together(key, say):
    say(1, OLD), say(2, AGAIN)
    judged(key, (AGAIN, "repeats", OLD))
    assert [(point["statement"], point["repeats"]) for point in standing(key).points()] == [(AGAIN, 1)]
    say(3, NEW)
    judged(key, (NEW, "replaces", AGAIN))
    assert stands(key) == {NEW}


def test_a_logged_entry_answers_a_sessions_question_and_a_question_replaces_nothing(key, say):
    say(1, OLD), say(2, QUESTION, kind="open_question")
    recovery.logbook.add(key, "decision", NEW)
    judged(key, (NEW, "answers", QUESTION), (QUESTION, "replaces", OLD))
    assert stands(key) == {OLD, NEW}


def test_a_link_outlives_a_new_extraction_and_an_export(key, say, tmp_path, monkeypatch):
    say(1, OLD), say(2, NEW)
    judged(key, (NEW, "replaces", OLD))
    again = record("day1", [OLD], {1: "Events go to Supabase."}, project=key, extractor="better")
    item = again.report.items[0]
    item.id, item.evidence[0].offset, item.evidence[0].quote = "0123456789ab", 6, OLD[6:]
    save(again)
    assert stands(key) == {NEW}
    recovery.export_archive(tmp_path / "all.zip")
    monkeypatch.setenv("RECOVER_HOME", str(tmp_path / "other"))
    recovery.import_archives([tmp_path / "all.zip"])
    assert (stands(key), len(standing(key).every_position())) == ({NEW}, 2)


@pytest.mark.parametrize("whole_session", [True, False])
def test_forgetting_a_side_takes_the_link_and_its_quote(key, say, home, whole_session):
    old, _ = say(1, OLD), say(2, NEW)
    judged(key, (NEW, "replaces", OLD))
    recovery.forget(record("day1", []).id if whole_session else old)
    assert [path for path in home.rglob("*") if path.is_file() and OLD.encode() in path.read_bytes()] == []


def test_links_made_by_hand_can_be_undone_and_never_leave_nothing_standing(key, say, cli):
    old, new = say(1, OLD, by="user"), say(2, NEW)
    (made,) = cli("link", new[:6], "replaces", old[:6], "--json").json["links"]
    assert (stands(key), cli("show", made["id"], "--json").json["link"]) == ({NEW}, made)
    ring = recovery.link(old, "replaces", new)
    assert len(stands(key)) == 1
    recovery.dismiss(made["id"]), recovery.dismiss(ring.id)
    assert stands(key) == {OLD, NEW}
    assert [cli("link", *words).status for words in ([old], [old, "replaces", old], [old, "done", "zzz"])] == [2, 2, 1]


def test_a_failure_is_told_and_asked_again(key, say):
    class Broken(Judge):
        def answer(self, request):
            raise ModelError("it is down.")

    say(1, OLD), say(2, NEW)
    assert "it is down" in link(key, ModelStage(Broken())).problems[0]
    assert len(judged(key)) == 1


def answer_to(user):
    if "<pairs>" in user:
        return {"links": links_for(user, [(NEW, "replaces", OLD)])}
    statement = NEW if "second thoughts" in user else OLD
    return {"items": [finding(statement, (2, DECISION), before=OLD if statement == NEW else "")]}


@pytest.fixture
def two_sessions(key, repo, tmp_path):
    first = Chat(tmp_path / "sessions/a.jsonl", repo.root, "a").decide()
    return first, Chat(tmp_path / "sessions/b.jsonl", repo.root, "b", day="2026-03-09").decide().agent(
        "No second thoughts."
    )


def test_a_backlog_is_linked_in_one_round_after_it_is_read(key, two_sessions, cli, tmp_path):
    rounds, exchange = [], tmp_path / "exchange"
    while (outcome := cli("index", tmp_path / "sessions", "--model", f"exchange:{exchange}", "--json")).status == 75:
        rounds.append(len(outcome.json["waiting"]))
        for name in outcome.json["waiting"]:
            user = json.loads((exchange / f"{name}.request.json").read_bytes())["user"]
            (exchange / f"{name}.response.json").write_text(json.dumps(answer_to(user)), encoding="utf-8")
    assert (rounds, outcome.json["links"], stands(key)) == ([2, 1], 1, {NEW})


def test_the_connected_agent_links_what_it_reads(key, two_sessions):
    for chat in two_sessions:
        reply = reading.recover_session(str(chat.path), read_closely=True)
        while name := re.match(r"Request (\w+)", text := getattr(reply, "text", reply)):
            reply = reading.submit_answer(name[1], json.dumps(answer_to(text.rpartition("Schema of the answer")[2])))
    assert stands(key) == {NEW}
