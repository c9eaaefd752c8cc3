"""The server's guards, its answers to bad input, and the command that runs it."""

import json
import os
import signal
import subprocess
import sys
import threading

import httpx2
import pytest

from recovery import logbook
from recovery.store import log
from recovery.web.app import VIEWS
from recovery.web.server import ReviewServer
from tests.builders import record, save
from tests.contract.test_schemas import validate
from tests.linking import NEW, OLD, judged

READS = ["points", "near", "queue", "point/a", "conversation/a", "sessions", "session/a", "brief"]


def dismissal(key):
    return {"steps": [{"action": "dismiss", "id": key}]}


@pytest.mark.parametrize("given", [None, "Bearer", "Bearer wrong", "Bearer caf\xe9".encode("latin-1")])
def test_nothing_is_read_or_changed_without_the_token(client, say, given):
    key, before = say(1, NEW), list(log.entries())
    client.headers = {"Origin": client.headers["Origin"], **({"Authorization": given} if given else {})}
    answers = [client.get(f"/api/{name}") for name in READS]
    answers += [client.post(f"/api/{name}", json=dismissal(key)) for name in ("change", "undo", "enter")]
    assert {answer.status_code for answer in answers} == {401}
    assert list(log.entries()) == before


def test_the_token_counts_only_in_its_header(client):
    token = client.headers.pop("Authorization").removeprefix("Bearer ")
    assert client.get("/api/points", params={"token": token}, headers={"Cookie": f"token={token}"}).status_code == 401
    assert token not in client.get("/").text


def test_the_ticket_that_opens_the_browser_works_once(client, server):
    ticket = {"Authorization": f"Bearer {server.url_for_once.partition('=')[2]}"}
    assert client.get("/api/points", headers=ticket).status_code == 401
    assert server.url.endswith("=" + client.post("/api/enter", headers=ticket).json()["token"])
    assert client.post("/api/enter", headers=ticket).status_code == 401


def test_another_host_name_is_refused_even_with_the_token(client):
    port = client.base_url.port
    del client.headers["Origin"]
    for host in (f"other.test:{port}", f"127.0.0.1.other.test:{port}", "127.0.0.1", f"localhost:{port + 1}"):
        assert {client.get(path, headers={"Host": host}).status_code for path in ("/", "/api/points")} == {403}
    assert client.get("/api/points", headers={"Host": f"localhost:{port}"}).status_code == 200


def test_another_origin_is_refused_even_with_the_token(client, say):
    key, before = say(1, NEW), list(log.entries())
    for origin in ("http://other.test", "null", f"http://127.0.0.1:{client.base_url.port + 1}", ""):
        answers = [
            client.request(method, "/api/change", json=dismissal(key), headers={"Origin": origin})
            for method in ("POST", "OPTIONS")
        ]
        answers.append(client.get("/api/points", headers={"Origin": origin}))
        assert {answer.status_code for answer in answers} == {403}
        assert not any("access-control-allow-origin" in answer.headers for answer in answers)
    del client.headers["Origin"]
    assert client.post("/api/change", json=dismissal(key)).status_code == 403
    assert client.get("/api/change").status_code == 405
    assert list(log.entries()) == before


def test_every_answer_has_the_policy_and_only_the_pages_files_are_served(client, server):
    paths = {**dict.fromkeys((*VIEWS, "/page/main.js", "/page/shared.css", "/api/points"), 200)}
    paths |= dict.fromkeys(("/nothing", "/page/app.py", "/page/..%2Fapp.py"), 404)
    answers = [client.get(path) for path in paths]
    assert [answer.status_code for answer in answers] == list(paths.values())
    for answer in (*answers, client.get("/", headers={"Host": "other.test"})):
        policy = answer.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert (answer.headers["Referrer-Policy"], answer.headers["Cache-Control"]) == ("no-referrer", "no-store")
    assert server._socket.getsockname()[0] == "127.0.0.1"


def test_bad_input_gets_a_reason(client):
    answers = {
        "Give a whole number": client.get("/api/points?page=-1"),
        "no part 'x'": client.get("/api/queue?part=x"),
        "Nothing stored has the id": client.get("/api/point/ffff"),
        "Invalid JSON": client.post("/api/change", content="{"),
        "at least 1 item": client.post("/api/change", json={"steps": []}),
        "no change with the id": client.post("/api/undo", json={"lines": ["ffff"]}),
    }
    for reason, answer in answers.items():
        assert answer.status_code in (400, 404) and reason in answer.json()["error"]


def test_a_change_that_fails_in_part_says_so_and_can_be_undone(client, say):
    steps = [*dismissal("ffff")["steps"], *dismissal(say(1, NEW))["steps"]]
    made = client.post("/api/change", json={"steps": steps}).json()
    assert (made["done"], len(made["problems"]), client.get("/api/points").json()["total"]) == (1, 1, 0)
    client.post("/api/undo", json={"lines": made["lines"]})
    assert client.get("/api/points").json()["total"] == 1


def test_hidden_characters_are_left_out_and_other_projects_are_not_listed(client, say):
    say(1, "Keep \u202eit\x1b[2J plain")
    save(record("elsewhere", [NEW], {1: NEW}, project="0" * 12))
    assert [card["statement"] for card in client.get("/api/points").json()["cards"]] == ["Keep it plain"]


def test_search_takes_any_part_of_any_word_literally(client, key, say):
    point = say(1, 'Die GRÖSSE is 50% of "max_size"', files=["src/size.py"], quote="Halve it \U0001f600")
    entry = logbook.add(key, "note", "Nightly runs", why="C:\\jobs is slow").id
    say(2, NEW)
    wanted = dict.fromkeys(("größe", "0% OF", '"max_s', "src/si", "halve \U0001f600", point[:8]), (point,))
    wanted |= {"c:\\jobs night": (entry,), "max%size": (), "statement": (), "halve nightly": ()}
    found = {
        q: tuple(card["id"] for card in client.get("/api/points", params={"q": q}).json()["cards"]) for q in wanted
    }
    assert found == wanted


def test_a_session_is_found_by_its_points(client, long_session, say):
    say(1, NEW)
    found = client.get("/api/sessions", params={"q": "sqlite"}).json()
    assert ([card["title"] for card in found["cards"]], found["counts"]) == (["Add a price cache"], {"recover": 1})


def test_links_that_retire_a_point_come_before_repeats(client, key, say):
    again, said = "Orders are kept in Postgres.", "Postgres holds the orders."
    for number, statement in enumerate((OLD, NEW, said, again), 1):
        say(number, statement)
    judged(key, (NEW, "replaces", OLD), (again, "repeats", said))
    cards = client.get("/api/queue", params={"part": "links"}).json()["cards"]
    assert [card["relation"] for card in cards] == ["replaces", "repeats"]


def test_what_the_repository_states_is_listed_and_opens(client, repo):
    repo.write("AGENTS.md", "# Rules\n\nNever log card numbers, because the auditors read these logs.\n")
    repo.commit("Add rules")
    (card,) = client.get("/api/points", params={"by": "repository", "q": "auditors"}).json()["cards"]
    assert client.get(f"/api/point/{card['id']}").json()["card"]["where"] == "AGENTS.md:3"


def test_a_damaged_record_is_said(client, say, home):
    say(1, NEW)
    (path,) = (home / "records").glob("*.jsonl")
    path.with_suffix(".new").write_text("damaged\n")
    path.with_suffix(".new").replace(path)
    assert "recover doctor" in client.get("/api/points").json()["caveat"]


def test_a_port_in_use_is_an_error(cli, client):
    outcome = cli("review", "--no-open", "--port", client.base_url.port)
    assert outcome.status == 1 and "Give another --port" in outcome.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe and SIGINT")
def test_the_command_prints_its_address_opens_the_browser_and_stops_at_ctrl_c(key, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    os.mkfifo(opened)
    browser.write_text(f'#!/bin/sh\necho noise\necho "$1" > "{opened}"\n')
    browser.chmod(0o700)
    with subprocess.Popen(
        [sys.executable, "-m", "recovery", "review", "--json"],
        env=os.environ | {"BROWSER": str(browser)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background job ignores it
    ) as process:
        try:
            printed = json.loads("".join(process.stdout.readline() for _ in range(3)))
            origin, _, ticket = opened.read_text().strip().partition("/#token=")
            headers = {"Authorization": f"Bearer {ticket}", "Origin": origin}
            token = httpx2.post(f"{origin}/api/enter", headers=headers, trust_env=False, timeout=120).json()["token"]
        finally:
            process.send_signal(signal.SIGINT)
        assert (*process.communicate(timeout=120), process.returncode) == ("", "", 0)
    validate("review-page", printed)
    assert printed == {"url": f"{origin}/#token={token}"} and token != ticket


def test_results_by_meaning_keep_to_the_filters(client, key, say):
    rule = "Telemetry and usage events must not name a customer."
    say(1, OLD, files=["usage/post.py"]), say(2, NEW, files=["events/send.py"])
    say(3, rule, by="user", kind="constraint")
    judged(key, (NEW, "replaces", OLD))

    def found(**filters):
        cards = client.get("/api/near", params={"q": "telemetry usage events", **filters}).json()["cards"]
        return {card.get("statement") or card["said"][0]["text"] for card in cards}

    assert found() == found(date="2026-03") == {NEW, rule}
    assert found(kind="constraint") == found(by="user") == found(date="2026-03-03") == {rule}
    assert (found(file="events"), found(show="retired")) == ({NEW}, {OLD})
    assert found(date="2026-04") == found(date="soon") == found(kind="unknown") == set()


def test_project_names_the_folder_to_open(cli, key, repo, tmp_path, monkeypatch):
    entry, seen = logbook.add(key, "decision", NEW), []
    run = ReviewServer.run

    def visit(server):
        thread = threading.Thread(target=run, args=[server])
        thread.start()
        headers = {"Authorization": f"Bearer {server.url.partition('=')[2]}", "Origin": server.origin}
        try:
            with httpx2.Client(base_url=server.origin, headers=headers, trust_env=False, timeout=120) as page:
                seen.append(page.get(f"/api/point/{entry.id}").json()["card"]["id"])
                seen.append(page.get("/api/points").json()["total"])
                seen.append(page.post("/api/change", json=dismissal(entry.id)).json()["problems"])
                seen.append(page.get("/api/points").json()["total"])
        finally:
            server.stop()
            thread.join()

    monkeypatch.setattr(ReviewServer, "run", visit)
    monkeypatch.chdir(tmp_path)
    assert cli("review", "--no-open", "--project", repo.root.name).status == 0
    assert seen == [entry.id, 1, [], 0]
    missing = cli("review", "--no-open", "--project", "missing")
    assert missing.status == 2 and "is not a folder" in missing.err
