"""A made-up session, and the replies that the cassettes hold."""

from pathlib import Path

import vcr

from extractors.turns import ToolCall, Turn
from tests.extractors.llm.mock_server import REFUSAL, Raw, Says, answer, error, finding

PROVIDERS = ["anthropic", "openai"]
CHOICE = "I moved the export queue from SQLite to Postgres, because two workers kept locking the file."
FAILURE = "sqlite3.OperationalError: database is locked"
RULE = "Never retry an export by itself: customers get billed twice."
TURNS = [
    Turn(2, "user", "Exports stall whenever both workers run. Please fix that.", time="2026-03-04T10:00:00Z"),
    Turn(3, "tool", tool=ToolCall("Bash", "shell", "pytest tests/queue", [], "failed", FAILURE, output_line=4)),
    Turn(5, "tool", tool=ToolCall("Edit", "edit", "jobs/queue.py", ["jobs/queue.py"], "ok")),
    Turn(7, "agent", f"Done. {CHOICE}", time="2026-03-05T09:00:00Z"),
    Turn(8, "user", RULE),
]
GOOD = answer(
    finding("Exports are not retried.", (4, RULE), kind="constraint", by="user", importance="minor"),
    finding(
        "The export queue lives in Postgres.",
        (3, CHOICE.replace("kept", "keep")),
        (1, FAILURE),
        why="Two workers locked the SQLite file.",
        rejected=[{"option": "SQLite", "why": "It locks."}],
        files=["jobs/queue.py", "jobs/imagined.py"],
    ),
    finding("Redis caches the exports.", (3, "I put Redis in front of the queue to make it faster.")),
)

# name: (reply, requests that it takes, words of the problem)
FAILURES = {
    "refusal": (REFUSAL, 1, "refused"),
    "cut_off": (Says('{"items": [{"quotes": [', "cut_off"), 1, "cut off"),
    "prose": (Says("Here is a summary of the session."), 1, "did not follow the schema"),
    "wrong_shape": (answer(finding("A", (4, RULE), kind="idea")), 1, "did not follow the schema"),
    "bad_key": (error(401, "authentication_error", "invalid key"), 1, "denied access (HTTP 401)"),
    "no_quota": (error(429, "insufficient_quota", "Your credit balance is too low"), 1, "out of quota"),
    "rate_limit": (error(429, "rate_limit_error", "slow down", {"Retry-After": "7200"}), 1, "rate limit"),
    "overloaded": (error(529, "overloaded_error", "Overloaded"), 3, "failed (HTTP 529)"),
    "too_long": (error(400, "invalid_request_error", "prompt is\ntoo long"), 1, "prompt is too long"),
    "web_page": (Raw(200, "<html>Sign in</html>", {"Content-Type": "text/html"}), 1, "does not speak"),
}


def cassette(provider, name, record=False):
    return vcr.use_cassette(
        str(Path(__file__).parent / "cassettes" / f"{provider}-{name}.yaml"),
        record_mode="all" if record else "none",
        match_on=["method", "path", "body"],
        before_record_request=_without_headers,
    )


def _without_headers(request):
    """They hold the key, and describe the machine."""
    request.headers = {"Content-Type": "application/json"}
    return request
