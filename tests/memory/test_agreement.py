"""However the memory was written to, everything that reads it says the same."""

import json
import os
import random
import shutil
import time

import pytest

import recovery
from recovery.agents.hooks.handlers import HOOKS
from recovery.agents.hooks.protocol import AGENTS, Call
from recovery.agents.mcp import tools
from recovery.core.home import records_folder
from recovery.memory import sync
from recovery.store import records
from tests.builders import record, save

# Each subject has a word of its own, a rule, a proposal that breaks the rule, and a later rule that reverses it.
SUBJECTS = {
    name: (
        f"Never use {name} for the {thing} of the kiosk {place}",
        f"Use {name} for the {thing} of the kiosk {place}",
        f"Always use {name} for the {thing} of the kiosk {place}",
    )
    for name, thing, place in [
        ("lodash", "receipt totals", "printer"),
        ("Redis", "price cache", "scanner"),
        ("polling", "stock alerts", "shelf"),
    ]
}


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(sync, "HURRIED_SECONDS", 60)


def hook(event, folder, prompt="", session="s"):
    return HOOKS[event].run(Call(session, "", folder, False, prompt, []), AGENTS["claude"])


def read_by_model(name, statement, key):
    made = record(name, [statement], {1: statement}, project=key, extractor="model")
    item = made.report.items[0]
    item.kind, item.by, item.trusted = "constraint", "user", True
    return made


class Writer:
    """Makes random public writes, and keeps its own account of which rules stand."""

    def __init__(self, seed, cli, key, home):
        self.random, self.cli, self.key, self.home = random.Random(seed), cli, key, home
        self.ids, self.dismissed, self.reversed, self.forgotten = {}, set(), set(), set()

    def stands(self, name):
        return name not in self.dismissed | self.reversed | self.forgotten

    def step(self):
        name = self.random.choice(sorted(SUBJECTS.keys() - self.forgotten))
        if name not in self.ids:
            self.random.choice([self.session, self.synced_session, self.log, self.log_by_mcp])(name)
        elif name in self.dismissed:
            self.review("confirm", name)
            self.dismissed.remove(name)
        elif name not in self.reversed:
            self.random.choice([self.dismiss, self.reverse, self.reverse, self.forget][: 3 if self.forgotten else 4])(
                name
            )
        if self.random.random() < 0.15:
            shutil.rmtree(self.home / "cache")

    def session(self, name):
        self.ids[name] = save(read_by_model(name, SUBJECTS[name][0], self.key)).report.items[0].id

    def synced_session(self, name):
        self.ids[name] = records.save(read_by_model(name, SUBJECTS[name][0], self.key)).record.report.items[0].id

    def log(self, name):
        self.ids[name] = self.cli("log", "constraint", SUBJECTS[name][0], "--json").json["entry"]["id"]

    def log_by_mcp(self, name):
        tools.log("constraint", SUBJECTS[name][0])
        self.ids[name] = recovery.logbook.replay(self.key).entries[-1].id

    def review(self, word, name):
        if self.random.random() < 0.5:
            getattr(recovery, word)(self.ids[name])
        else:
            assert self.cli(word, self.ids[name]).status == 0

    def dismiss(self, name):
        self.review("dismiss", name)
        self.dismissed.add(name)

    def reverse(self, name):
        recovery.logbook.add(self.key, "constraint", SUBJECTS[name][2])
        self.reversed.add(name)

    def forget(self, name):
        recovery.forget(self.ids[name])
        self.forgotten.add(name)


@pytest.mark.parametrize("seed", range(4))
def test_search_show_boot_hooks_and_check_agree(seed, cli, key, repo, home):
    writer = Writer(seed, cli, key, home)
    for step in range(8):
        writer.step()
        for name, wanted in writer.ids.items():
            rule, relapse, _ = SUBJECTS[name]
            # The hooks go first, since the others would bring the database level for them.
            said = {
                "prompt hook": wanted[:8] in hook("prompt", repo.root, relapse, f"session {step}"),
                "start hook": rule in hook("session-start", repo.root),
                "boot": rule in cli("boot").out,
                "check": wanted in [conflict.rule.id for conflict in recovery.check(relapse).conflicts],
                "search": any(hit.id == wanted and not hit.superseded_by for hit in recovery.search(name).results),
            }
            shown = cli("show", wanted, "--json").json
            point = shown.get("item") or shown.get("entry")
            said["show"] = bool(point) and not point["superseded_by"] and point.get("review") != "dismissed"
            assert said == dict.fromkeys(said, writer.stands(name)), (step, name)


def test_a_hook_knows_what_was_stored_without_indexing_and_after_the_cache_is_deleted(cli, key, chat, repo, home):
    cli(chat.decide().path, "--no-index")
    assert "price cache" in hook("session-start", repo.root)
    shutil.rmtree(home / "cache")
    assert "price cache" in hook("session-start", repo.root)


def test_a_hook_that_is_behind_says_so(key, repo, monkeypatch):
    records.save(read_by_model("a", SUBJECTS["Redis"][0], key))
    monkeypatch.setattr(sync, "HURRIED_SECONDS", 0)
    assert "has not caught up" in hook("session-start", repo.root)
    assert ["has not caught up" in hook("prompt", repo.root, "Tidy up") for _ in range(2)] == [True, False]


def test_a_bookkeeping_line_does_not_make_a_recovered_session_unrecovered(cli, key, session):
    chat = session(2, lambda chat: chat.decide().user("Run the tests").run("pytest", None))
    assert "Not recovered" in cli("boot").out
    report = cli(chat.path, "--no-index", "--json").json
    stored = records_folder() / f"{report['session']['id']}.jsonl"
    os.utime(stored, (time.time() - 3600,) * 2)

    with chat.path.open("a", encoding="utf-8") as file:
        file.write(json.dumps({"type": "file-history-snapshot", "messageId": "m", "snapshot": {}}) + "\n")
    os.utime(chat.path, (time.time() - 600,) * 2)
    assert "Not recovered" not in cli("boot").out

    os.utime(chat.user("Try again").run("pytest -x", None).path, (time.time() - 300,) * 2)
    assert "Not recovered" in cli("boot").out


def test_the_prompt_hook_and_check_agree_on_an_option_that_a_logged_decision_turned_down(cli, key, repo):
    cli("log", "decision", "Store sessions in Postgres instead of Redis")
    proposal = "Please store the sessions in Redis from now on"
    assert (cli("check", proposal).status, "Postgres" in hook("prompt", repo.root, proposal)) == (3, True)


def test_boot_does_not_call_a_memory_empty_when_git_cannot_tell_the_project(cli, key, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    brief = cli("boot").out
    assert ("project is not known" in brief, "No session" in brief) == (True, False)
