"""Run every command with `--json` in one project, so that each list in each output has something in it."""

import io
import json
import os
import shutil
from collections import defaultdict
from contextlib import redirect_stderr, redirect_stdout
from datetime import UTC, datetime, timedelta

import pytest

from recovery.cli import main
from tests.chat import Chat
from tests.conftest import ROOT, Outcome, Repo
from tests.contract.stand_ins import install_crontab, until_answered

SAMPLES = ROOT / "samples"


def run(*words):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
    return Outcome(status, out.getvalue(), err.getvalue())


def take_tour(folder):
    """Returns the outputs by form, such as "task list". A form's first word names its schema."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name not in ("PATH", "HF_HOME", "HF_ENDPOINT", "HF_HUB_OFFLINE", "HF_HUB_CACHE", "TMPDIR"):
                patch.delenv(name)
        install_crontab(folder / "bin")
        patch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
        patch.setenv("HOME", str(folder / "home"))
        patch.setenv("RECOVER_HOME", str(folder / "store"))
        patch.setenv("RECOVER_DEBUG", "1")
        tour = _Tour(folder)
        patch.chdir(tour.repo.root)
        for part in (tour.sessions, tour.models, tour.log, tour.tasks, tour.reading, tour.upkeep, tour.setup):
            part()
    return dict(tour.outputs)


class _Tour:
    def __init__(self, folder):
        self.folder, self.outputs = folder, defaultdict(list)
        self.repo = Repo(shutil.copytree(SAMPLES / "advisory" / "workspace", folder / "advisory"))
        self.repo.commit("Start")
        self.repo.git("init", "-q", "--bare", folder / "remote.git")
        self.repo.git("remote", "add", "origin", folder / "remote.git")
        self.repo.git("push", "-q", "-u", "origin", "main")

    def __call__(self, form, *words, status=0):
        outcome = run(*words, "--json")
        assert outcome.status == status, (words, outcome)
        self.outputs[form].append(json.loads(outcome.out))
        return self.outputs[form][-1]

    def chat(self, number, days_ago):
        name = f"{number}1111111-2222-4333-8444-555555555555"
        slug = "".join(letter if letter.isalnum() else "-" for letter in str(self.repo.root))
        day = (datetime.now(UTC) - timedelta(days=days_ago)).date()
        return Chat(self.folder / "home" / ".claude" / "projects" / slug / f"{name}.jsonl", self.repo.root, name, day)

    def sessions(self):
        self("boot", "boot")
        hung = SAMPLES / "advisory" / "hung.jsonl"
        self.hung = self("report", hung, "--workspace", ".", "--no-index")
        self("report write-back", hung, "--workspace", ".", "--write-back", "kept.md")
        self.died = self.chat(1, days_ago=2).decide()
        todo = {"content": "Expire old prices", "status": "in_progress", "activeForm": "Expiring"}
        self.died.call("TodoWrite", {"todos": [todo]}, "ok").run("pytest", "1 failed, 2 passed", failed=True)
        self.died.agent("All tests pass.").run("pytest tests/slow", None)
        with self.died.path.open("a") as stream:
            stream.write('{"type": "assistant", "mess')
        self("boot", "boot")
        self("report", self.died.path, "--no-index")
        self("triage", "triage", hung, self.died.path, "--workspace", ".", "--model", "anthropic:claude-haiku-4-5")
        (broken := self.folder / "broken.jsonl").write_bytes(b"\x00\x01\x02" * 50)
        self("triage", "triage", self.died.path, broken, status=1)
        self("index", "index", "--jobs", 1)
        self("index", "index", self.folder / "missing.jsonl", self.died.path, "--jobs", 1, status=1)

    def models(self):
        exchange = self.folder / "exchange"
        model = ("--model", f"exchange:{exchange}")
        self("dry-run", self.died.path, *model, "--dry-run", "--force")
        self("index model", "index", self.died.path, *model, "--jobs", 1, status=75)
        reading = (self.died.path, *model, "--force", "--no-index")
        self("waiting", *reading, status=75)
        until_answered(lambda: run(*reading), exchange)
        self.read = self("report model", *reading)

    def log(self):
        def add(*words):
            return self("log add", "log", *words)["entry"]["id"]

        old = add("decision", "Send receipts by post")
        self.entry = add("decision", "Send receipts by mail", "--why", "cheap", "--file", "a.py", "--replaces", old)
        add("decision", "Round prices to cents", "--by", "agent")
        add("ruled_out", "Use MongoDB for the advisories", "--why", "the scanner runs offline")
        answered = add("open_question", "Who signs the release?")
        add("decision", "The maintainer signs the release", "--replaces", answered)
        for kind in ("constraint", "open_question", "note", "watch", "fact"):
            add(kind, f"The {kind} about the scanner image")
        self("log list", "log")

    def tasks(self):
        details = ("--next", "ask", "--notes", "none", "--feature", "audit", "--phase", "design", "--due", "2020-01-02")
        self.task, done, blocked = (
            self("task change", "task", "add", text, *details)["task"]["id"]
            for text in ("Ask compliance", "Write the changelog", "Ship the kiosk")
        )
        self("task change", "task", "start", self.task)
        self("task change", "task", "done", done)
        self("task change", "task", "block", blocked, "the audit")
        self("task change", "task", "update", self.task, "Ask compliance about the trail")
        self("task list", "task", "list", "--all")

    def reading(self):
        session, point = self.read["session"]["id"], self.read["items"][0]["id"]
        self("review item", "confirm", point)
        self("review item", "correct", self.hung["items"][0]["id"], "Replay must not depend on who is logged in")
        self("review item", "dismiss", self.hung["items"][1]["id"])
        self("review entry", "confirm", self.entry)
        self("review entry", "correct", self.entry, "Send receipts by e-mail")
        self("review task", "correct", self.task, "Ask compliance about the audit trail")
        self("docs", "docs", "import", "docs", "--dry-run")
        self("docs", "docs", "import", "docs/schema.md")
        self.repo.commit("Keep the decisions")
        self.repo.write("advisory/store.py", "import redis\n")
        self("boot", "boot")
        self("check", "check", "Add MongoDB", status=3)
        self("check", "check", "Use Redis for the price cache", status=3)
        self("check", "check", status=3)
        queries = {"decision": "price cache", "passage": "replay", "doc": "severity enum", "note": "scanner image"}
        found = {
            kind: self("search", "search", query, "--kind", kind)["results"][0]["id"] for kind, query in queries.items()
        }
        for form, target in {"session": session, "item": point, "entry": self.entry, "task": self.task}.items():
            self(f"show {form}", "show", target)
        self("show passage", "show", found["passage"])
        self("show doc", "show", found["doc"])
        self("show handoff", "show", session, "--handoff")
        self("journal", "journal", "--days", 400, "--out", "pages")
        retell = ("journal", "--model", f"exchange:{self.folder / 'stories'}", "--json")
        self("waiting", *retell[:-1], status=75)
        until_answered(lambda: run(*retell), self.folder / "stories")
        self("journal model", *retell[:-1])
        self("review notice", "dismiss", session)
        self.chat(2, days_ago=1).decide()
        self("close", "close", "--out", "pages")
        self("boot", "boot")

    def upkeep(self):
        self("doctor", "doctor")
        self("export", "export", self.folder / "export.zip")
        self("import", "import", self.folder / "export.zip")
        session = self.hung["session"]["id"]
        self("forget", "forget", "--project", ".", "--dry-run")
        self("forget", "forget", session)
        self("forget list", "forget", "--list")
        self("forget allow", "forget", session, "--allow")

    def setup(self):
        self("install", "install", "claude", "--guards")
        self("install other", "install", "some-editor")
        self("uninstall", "uninstall", "claude")
        self("schedule", "schedule", "--with", "cron", "--install")
        self("schedule remove", "schedule", "--with", "cron", "--remove")
        self("completion", "completion", "bash")
        self("version", "--version")
        self("error", "show", "ffffffff", status=1)
        self("error", "boot", "--no-such-flag", status=2)
