import pytest

from recovery.memory import logbook

SQLITE = "Keep the price cache in SQLite instead of Redis, because the kiosks run offline."
POSTGRES = "Move the price cache from SQLite to Postgres, because two tills now write at once."
QUESTION = "Should refunds be rounded per line or per receipt?"


def replaces(kind, old, new):
    earlier = logbook.add("shop", kind, old)
    return logbook.add("shop", "decision", new).replaces == (earlier.id,)


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("decision", SQLITE, POSTGRES),
        ("decision", SQLITE, "We now use Redis instead of SQLite for the price cache."),
        ("decision", "Sign session tokens with HS256.", "Sign session tokens with RS256 rather than HS256."),
        ("constraint", "The upload timeout is 30 seconds.", "The upload timeout is 90 seconds."),
        ("constraint", "Never retry failed card payments.", "Retry failed card payments."),
        ("ruled_out", "Polling the printer queue.", "Poll the printer queue."),
        ("open_question", QUESTION, "Refunds are rounded per receipt, as the tax office asks."),
    ],
)
def test_replaced(kind, old, new):
    assert replaces(kind, old, new)


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("decision", SQLITE, SQLITE),
        ("decision", SQLITE, "The price cache stays in SQLite, not Redis."),
        ("decision", SQLITE, "Use Postgres instead of SQLite for the audit trail."),
        ("decision", SQLITE, "Maybe move the price cache from SQLite to Postgres."),
        ("decision", SQLITE, "Keep the price cache in SQLite rather than flat files."),
        ("constraint", "The upload timeout is 30 seconds.", "The download timeout is 90 seconds."),
        ("constraint", "Never retry failed card payments.", "Do not retry failed card payments."),
        ("ruled_out", "Polling the printer queue.", "Never poll the printer queue."),
        ("open_question", QUESTION, "Refunds need a manager's PIN."),
        ("open_question", QUESTION, "We deferred whether refunds are rounded per line or per receipt."),
    ],
)
def test_still_stands(kind, old, new):
    assert not replaces(kind, old, new)
