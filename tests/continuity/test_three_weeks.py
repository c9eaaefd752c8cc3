"""Three weeks of one project, through the command line, and the brief at their end."""

import os
import re
from datetime import UTC, datetime, timedelta

import pytest

from recovery.store import log
from tests.builders import output_of, start_python
from tests.chat import Chat

WRITER = """
import os
from recovery.cli import main
os.chdir(os.environ["PROJECT"])
for number in range(3):
    assert main(["log", "fact", f"Kiosk {os.environ['SITE']}-{number} is deployed"]) == 0
"""


class Project:
    def __init__(self, repo, user_home, monkeypatch, cli):
        self.repo, self.transcripts, self.monkeypatch, self.cli = (
            repo,
            user_home / ".claude/projects/p",
            monkeypatch,
            cli,
        )
        self.sessions = 0

    def day(self, number):
        """Day 21 is today. The log's clock and git's are set to its noon, after that morning's session."""
        self.noon = datetime.now(UTC).replace(hour=12) - timedelta(days=21 - number)
        shift = datetime.now(UTC) - self.noon
        clock = type("Clock", (datetime,), {"now": staticmethod(lambda zone: datetime.now(zone) - shift)})
        self.monkeypatch.setattr(log, "datetime", clock)
        self.monkeypatch.setenv("GIT_COMMITTER_DATE", self.noon.isoformat(timespec="seconds"))

    def session(self):
        self.sessions += 1
        native = f"{self.sessions:08}-2222-4333-8444-555555555555"
        return Chat(self.transcripts / f"{native}.jsonl", self.repo.root, native, self.noon.date())

    def end(self, chat):
        os.utime(chat.path, (self.noon.timestamp(),) * 2)

    def keep(self, chat):
        self.end(chat)
        return self.run(chat.path, "--no-index")

    def run(self, *words):
        outcome = self.cli(*words, "--json")
        assert outcome.status == 0, outcome
        return outcome.json

    def log(self, *words):
        return self.run("log", *words)["entry"]["id"]

    def task(self, text, *flags):
        return self.run("task", "add", text, *flags)["task"]["id"]


@pytest.fixture
def project(repo, user_home, monkeypatch, cli):
    monkeypatch.chdir(repo.root)
    return Project(repo, user_home, monkeypatch, cli)


def todos(chat, **statuses):
    listed = [{"content": name.replace("_", " "), "status": status} for name, status in statuses.items()]
    return chat.call("TodoWrite", {"todos": listed}, "ok")


def sections(brief):
    parts = re.split(r"^## (.*)\n", brief, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def test_three_weeks(project, repo, cli):
    project.day(1)
    repo.write("ui.py", 'TITLE = "Your basket"\n')
    repo.commit("Start the kiosk")
    cache = project.keep(project.session().decide())["items"][0]["id"]
    project.run("confirm", cache)
    project.log("constraint", 'Never use the word "cart" in the interface', "--why", "shoppers here say basket")
    project.log("ruled_out", "Polling the price server", "--why", "it drained the batteries")
    project.log("decision", "Receipts are rendered with Jinja templates")
    project.run("task", "start", project.task("Translate the help screens", "--next", "ask for the glossary"))

    project.day(4)  # a crash that nobody ever takes up
    project.keep(todos(project.session().user("tidy up"), Rename_the_fixtures="pending").run("make tidy", None))
    assert "SQLite instead of Redis" in cli("boot").out

    project.day(13)  # a crash, found by the next boot
    crashed = project.session().user("Add refunds")
    project.end(todos(crashed, Write_the_refund_form="in_progress", Test_partial_refunds="pending").run("pytest", None))
    (death,) = project.run("boot")["died"]
    project.run(death["id"][:8], "--no-index")

    project.day(15)  # two reversals: of a logged decision, and of a session's
    project.log("decision", "Receipts are rendered with plain strings instead of Jinja templates")
    project.log("decision", "Keep the price cache in Redis instead of SQLite", "--why", "the kiosks are now online")
    project.run("confirm", project.log("decision", "Prices are whole cents", "--by", "agent"))
    project.log("decision", "Refunds need a manager's badge", "--by", "agent")
    project.run("dismiss", project.log("note", "The office is closed on the ninth"))
    project.run("task", "block", project.task("Ship the card reader"), "the bank's certificate")

    project.day(17)  # a relapse
    repo.write("ui.py", 'TITLE = "Your cart is empty"\n')
    status, out, _ = cli("check")
    assert (status, "shoppers here say basket" in out) == (3, True)
    repo.write("ui.py", 'TITLE = "Your basket is empty"\n')
    assert cli("check").status == 0
    repo.commit("Word the empty basket")

    project.day(19)
    last = todos(project.session().user("Finish the refund form"), Write_the_refund_form="completed")
    finished = project.keep(last.edit("refunds.py").agent("The form is written."))["session"]["id"]

    project.day(20)  # parallel writers, and a last crash
    project.log("watch", "If the bank rotates its key, then reload the readers")
    for writer in [start_python(WRITER, PROJECT=str(repo.root), SITE=site) for site in ("north", "south", "east")]:
        output_of(writer)
    repo.commit("Add the refund form")
    repo.write("refunds.py", "pass\n")
    project.end(project.session().user("Migrate the prices").run("make migrate", None))

    brief = cli("boot").out
    part = sections(brief)
    assert [title.split()[0] for title in part] == [
        *("The", "Since", "Git", "Active", "Watches", "Awaiting", "Ruled", "Latest", "Facts")
    ]
    rules, since, git, threads, watches, pending, ruled_out, handoff, facts = part.values()
    assert "1 commit, 10 points logged" in since
    assert (since.count("died"), "during `make migrate` (no result). Not recovered" in since) == (1, True)
    assert ("Add the refund form" in git, "Uncommitted (1): refunds.py" in git) == (True, True)
    assert re.findall(r"\] \((.*?)(?: since [\d-]+)?\) (.*?) \|", threads) == [
        ("in progress, stale", "Translate the help screens"),
        ("blocked", "Ship the card reader"),
        ("pending", "Test partial refunds"),
    ]
    assert all(text in threads for text in ("ask for the glossary", "the bank's certificate", "1 of 4 done (25%)"))
    assert "If the bank rotates its key" in watches
    assert (pending.count("- ["), "manager's badge" in pending) == (1, True)
    assert "Polling the price server | Why: it drained the batteries" in ruled_out
    assert (f"- [{finished[:8]}] Finish the refund form" in handoff, f"recover show {finished[:8]}" in handoff) == (
        True,
        True,
    )
    assert len(set(re.findall(r"Kiosk \w+-\d", facts))) == 9
    assert re.findall(r"^- \[\w{8}\] (.*?)(?: \| Why.*| \(.*)$", rules, flags=re.MULTILINE) == [
        'Never use the word "cart" in the interface',
        "Prices are whole cents",
        "Keep the price cache in Redis instead of SQLite",
        "Receipts are rendered with plain strings instead of Jinja templates",
    ]
    assert len(brief) <= 8000 and "Left out" not in brief

    names = re.findall(r"^- \[(\w{8})\]", brief, flags=re.MULTILINE)
    for name in names:
        project.run("dismiss", name)
    assert not [name for name in names if name in cli("boot").out]
