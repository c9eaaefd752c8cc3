"""The model stage as a user meets it: through the command, against a loopback server or a folder."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from extractors.llm import ModelError, PendingError
from recovery import Options, pipeline
from recovery.operations import opening
from recovery.stages.model.stage import ConnectedAgent, ModelStage, default_budget
from tests.chat import DECISION, Chat
from tests.extractors.llm.mock_server import REFUSAL, MockServer, answer, finding, point, review

STATEMENT = "The kiosks keep their price cache in SQLite instead of Redis."
WHY = "The kiosks run offline for days and cannot reach a cache server."
FOUND = answer(finding(STATEMENT, (2, DECISION), why=WHY))
FRENCH = "SQLite garde les prix : les bornes restent des jours sans réseau."
RECORDED = review(point(1, "recorded", 1))


@pytest.fixture
def session(chat):
    return [chat.decide().path, "--no-index", "--json"]


@pytest.fixture
def config(home):
    home.mkdir()
    return lambda text: (home / "config.toml").write_text(text, encoding="utf-8")


def using(server, name="test"):
    return ["--model", f"openai:{name}", "--base-url", server.url("openai"), "--force"]


def ask(cli, session, *replies, flags=()):
    with MockServer(*replies) as server:
        return cli(*session, *using(server), *flags)


def check(outcome):
    return outcome.json["items"][0]["workspace"]


def pad(chat, parts):
    for part in range(parts):
        chat.user(f"Go on with step {part}.").agent(f"Step {part}. " + "Reading on. " * 35)


def test_an_exchange_takes_two_rounds(cli, session, repo):
    repo.write("NOTES.md", f"{FRENCH} DB_PASS=" + "swordfish")
    command = [*session, "--force", "--model", f"exchange:{repo.root / 'exchange'}"]
    for reply in (FOUND, RECORDED):
        outcome = cli(*command)
        (waiting,) = outcome.json["waiting"]
        request = json.loads(Path(waiting["request"]).read_text(encoding="utf-8"))
        assert (outcome.status, set(request)) == (75, {"system", "user", "schema"})
        Path(waiting["response"]).write_text("{}", encoding="utf-8")
        assert f"{waiting['response']} does not follow the schema" in cli(*command).err
        Path(waiting["response"]).write_text(reply.text, encoding="utf-16")
    assert FRENCH in request["user"]
    assert "swordfish" not in request["user"]
    outcome = cli(*command)
    assert (outcome.status, outcome.json["verdict"], check(outcome)["where"]) == (0, "discard", "NOTES.md:1")


def test_every_window_is_written_at_once_under_the_same_name_in_any_store(session, chat, tmp_path):
    pad(chat, 3)
    for seed in "12":
        command = [*session, "--force", "--window", "700", "--model", f"exchange:{tmp_path / seed}"]
        environment = os.environ | {"PYTHONHASHSEED": seed, "RECOVER_HOME": str(tmp_path / f"store{seed}")}
        done = subprocess.run([sys.executable, "-m", "recovery", *command], env=environment, capture_output=True)
        assert done.returncode == 75
    first, second = ({path.name for path in (tmp_path / seed).iterdir()} for seed in "12")
    assert first == second
    assert len(first) > 2


def test_a_judgment_lasts_while_its_passage_does(cli, session, repo):
    repo.write("NOTES.md", FRENCH)
    assert check(ask(cli, session, FOUND, RECORDED))["status"] == "recorded"
    repo.write("NOTES.md", f"# Notes\n\n{FRENCH}")
    assert (check(cli(*session))["status"], check(cli(*session))["where"]) == ("recorded", "NOTES.md:3")
    repo.write("NOTES.md", "# Notes")
    assert check(cli(*session))["status"] == "absent"


def test_a_cited_commit_counts_after_many_more(cli, session, repo):
    repo.commit(FRENCH)
    ask(cli, session, FOUND, RECORDED)
    for number in range(31):
        repo.commit(f"Change {number}")
    assert check(cli(*session))["status"] == "recorded"


def test_matching_words_overrule_the_model_only_in_a_new_passage(cli, session, repo):
    repo.write("NOTES.md", f"{STATEMENT} {WHY} Or so we thought.")
    assert check(ask(cli, session, FOUND, review(point(1, conflict=1))))["conflict"] == "NOTES.md:1"
    assert (check(cli(*session))["status"], check(cli(*session))["conflict"]) == ("absent", "NOTES.md:1")
    repo.write("NOTES.md", f"{STATEMENT} {WHY}")
    assert check(cli(*session))["status"] == "recorded"


def test_a_partial_runs_items_outlast_an_offline_run(cli, session, chat):
    pad(chat, 2)
    assert ask(cli, session, FOUND, REFUSAL, flags=["--window", "700"]).status == 1
    later = cli(*session).json
    assert (later["extractor"], later["items"][0]["statement"]) == ("openai:test (partial)", STATEMENT)


def test_finding_nothing_keeps_what_was_trusted(cli, session):
    trusted = [item["id"] for item in ask(cli, session, FOUND).json["items"]]
    read = ask(cli, [*session, "--force", "--window", "5000"], answer()).json
    assert [item["id"] for item in read["items"]] == trusted != []
    assert read["verdict"] != "discard"
    assert "found nothing" in read["notes"][0]


def test_only_what_is_new_is_paid_for(cli, session, chat):
    pad(chat, 3)
    with MockServer(answer(), REFUSAL, answer()) as server:

        def paid():
            return cli(*session, *using(server), "--window", "700").json["spend"]["requests"]

        windows = paid()
        assert (windows > 2, paid(), paid()) == (True, 1, 0)
        chat.agent("One more thing to look at. " * 24)
        assert 0 < paid() < windows


def test_the_estimate_and_the_spend_are_told(cli, session, config):
    config('max_cost = 3\n[prices]\n"openai:test" = { input = 20, output = 100 }')
    outcome = ask(cli, session, FOUND)
    assert outcome.json["spend"] == {"requests": 1, "input_tokens": 100, "output_tokens": 10, "cost": 0.003}
    assert outcome.json["estimate"]["cost"] > 0
    assert outcome.err.index("expect about $") < outcome.err.index("spent $0.003")


def test_a_dry_run_shows_the_request_that_is_then_sent(cli, session, home, tmp_path):
    assert cli(*session, "--force", "--dry-run", "--model", f"exchange:{tmp_path / 'exchange'}").status == 0
    with MockServer(FOUND) as server:
        (shown,) = cli(*session, *using(server), "--dry-run").json["requests"]
        assert DECISION in cli(session[0], *using(server), "--dry-run").out
        assert (server.requests, [path for path in home.rglob("*") if path.is_file()]) == ([], [])
        cli(*session, *using(server))
        assert cli(*session, *using(server), "--dry-run").json["requests"] == []
    assert [message["content"] for message in server.requests[0].body["messages"]] == [shown["system"], shown["user"]]
    assert not (tmp_path / "exchange").exists()
    assert cli(*session, "--dry-run").status == 2


@pytest.mark.parametrize(
    ("name", "flags"), [("gpt-5.5", ["--max-cost", "0.1"]), ("x", ["--max-tokens", "900"]), ("x", ["--max-cost", "0"])]
)
def test_a_request_that_could_pass_the_cap_is_not_sent(cli, session, name, flags):
    with MockServer(FOUND) as server:
        outcome = cli(*session, *using(server, name), *flags)
    assert (outcome.status, outcome.json["complete"], server.requests) == (1, False, [])
    assert f"Raise {flags[0]}" in outcome.err


def test_sessions_share_a_budget(config, tmp_path, repo):
    config('max_cost = 25.025\n[prices]\n"openai:test" = { input = 0, output = 1000 }')  # an answer costs 0.01
    chats = [Chat(tmp_path / f"{n}.jsonl", repo.root, session=f"session-{n}").decide() for n in range(4)]
    with MockServer(FOUND) as server:
        options = Options(model="openai:test", base_url=server.url("openai"), force=True)
        stage = ModelStage.open(options, default_budget())
        reports = [pipeline.run(opening.open_file(chat.path, None), options, stage).report for chat in chats]
    assert [report.complete for report in reports] == [True, True, True, False]
    assert stage.budget.spent.cost == pytest.approx(0.03)


def test_the_config_files_server_is_for_its_own_model(cli, session, config):
    with MockServer(FOUND) as server:
        config(f'model = "openai:test"\nbase_url = "{server.url("openai")}"')
        assert cli(*session, "--force", "--model", "offline").json["extractor"] == "offline"
        assert "Set OPENAI_API_KEY" in cli(*session, "--force", "--model", "openai:other").err
        assert server.requests == []
        assert cli(*session, "--force").json["extractor"] == "openai:test"


@pytest.mark.parametrize(
    "line", ["model = 3", "max_cost = -1", "max_cost = nan", "max_tokens = true", "prices = { a = { input = 1 } }"]
)
def test_a_bad_setting_is_named(cli, session, config, line):
    config(line)
    outcome = cli(*session)
    assert (outcome.status, f"{line.split()[0]} must be" in outcome.err) == (1, True)


def test_a_connected_agent_can_answer(chat, repo):
    repo.write("NOTES.md", FRENCH)
    opened, stage = opening.open_file(chat.decide().path, None), ModelStage(ConnectedAgent())
    for reply, wrong in ((FOUND, RECORDED), (RECORDED, FOUND)):
        with pytest.raises(PendingError) as pending:
            pipeline.recover(opened, Options(force=True), stage)
        (request,) = pending.value.requests
        with pytest.raises(ModelError, match="schema"):
            stage.submit(opened.record.id, request, wrong.text)
        stage.submit(opened.record.id, request, reply.text)
    report = pipeline.recover(opened, Options(force=True), stage)
    assert (report.extractor, report.verdict) == ("agent", "discard")
