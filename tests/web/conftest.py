import threading

import httpx2
import pytest

from extractors.turns import ToolCall, Turn
from recovery import logbook
from recovery.web.server import ReviewServer
from tests.builders import record, save
from tests.linking import NEW, OLD, judged

RULE = "Card numbers are never logged."
AGAINST = "Card numbers are logged in the debug build."
PENDING = "Receipts are kept for a year."
EXCERPT = "I'd rather poll the till than open a socket to it."
QUOTE = "the **price cache** stays in `SQLite`"
CACHE = "The price cache is in SQLite."


@pytest.fixture
def server(key, repo):
    """The real server, on a free port of loopback."""
    running = ReviewServer(repo.root)
    thread = threading.Thread(target=running.run)
    thread.start()
    yield running
    running.stop()
    thread.join()


@pytest.fixture
def client(server):
    """Asks as the page does."""
    headers = {"Authorization": f"Bearer {server.url.partition('=')[2]}", "Origin": server.origin}
    with httpx2.Client(base_url=server.origin, headers=headers, trust_env=False, timeout=120) as own:
        yield own


@pytest.fixture
def ids(key, say):
    """A memory with something in each part of the queue. Gives the ids by statement."""
    found = {
        OLD: say(1, OLD, files=["usage/post.py"]),
        RULE: say(2, RULE, by="user", kind="constraint", files=["pay.py"]),
        NEW: say(3, NEW, files=["usage/events.py"], quote="We should send the telemetry to PostHog instead."),
        AGAINST: say(4, AGAINST),
    }
    judged(key, (NEW, "replaces", OLD), (AGAINST, "replaces", RULE))
    found[PENDING] = logbook.add(key, "decision", PENDING, by="agent").id
    offline = record("offline", [EXCERPT], {1: EXCERPT}, project=key, trusted=False, verdict="unsure")
    offline.report.items[0].score, offline.report.state.goal = 0.8, "Read the till"
    return found | {EXCERPT: save(offline).report.items[0].id}


@pytest.fixture
def long_session(key):
    """A point in the middle of 150 turns, which the workspace has written down. Gives its id."""
    texts = [f"So {QUOTE}, as agreed." if line == 75 else f"Message {line}." for line in range(1, 151)]
    made = record("long", texts, {75: CACHE}, project=key, extractor="model")
    for turn in made.turns[1::2]:
        turn.role = "user"
    made.turns[76] = Turn(77, "tool", tool=ToolCall("Bash", "shell", "pytest -x", outcome="failed", output="1 failed"))
    made.report.session.title, made.report.session.ended = "Add a price cache", "2026-04-09T10:00:00Z"
    item = made.report.items[0]
    item.evidence[0].quote, item.evidence[0].offset = QUOTE, 3
    item.workspace.status, item.workspace.where, item.workspace.passage = (
        "recorded",
        "docs/cache.md:3",
        "Prices: SQLite.",
    )
    return save(made).report.items[0].id
