import pytest
from hypothesis import given
from hypothesis import strategies as st

from recovery.memory.supersession import Statement, pair

SQLITE = "Keep the price cache in SQLite instead of Redis, because the kiosks run offline."
POSTGRES = "Move the price cache from SQLite to Postgres, because two tills now write at once."
QUESTION = "Should refunds be rounded per line or per receipt?"


def said(number, text, kind="decision", source=None):
    return Statement(str(number), kind, text, f"2026-03-{number:02}", source or str(number))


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
    assert pair([said(2, new), said(1, old, kind)]) == {"1": "2"}
    assert pair([said(1, old, kind, "same"), said(2, new, source="same")]) == {}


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
    assert pair([said(1, old, kind), said(2, new)]) == {}


@given(st.lists(st.sampled_from([SQLITE, POSTGRES, "Keep the price cache in Redis, not SQLite.", ""]), max_size=9))
def test_links_point_forward_whatever_the_order(texts):
    statements = [said(number, text) for number, text in enumerate(texts, 1)]
    links = pair(statements)
    assert links == pair(reversed(statements))
    assert all(old < new and texts[int(old) - 1] != texts[int(new) - 1] for old, new in links.items())
