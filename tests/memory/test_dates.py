from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recovery.core.errors import UsageError
from recovery.memory import dates

WEDNESDAY = date(2026, 3, 4)
PHRASES = {
    "next Friday": "2026-03-06",
    "Next Wednesday": "2026-03-11",
    "this Wednesday": "2026-03-04",
    "last Wednesday": "2026-02-25",
    "by Monday": "2026-03-09",
    "tomorrow": "2026-03-05",
    "day after tomorrow": "2026-03-06",
    "in two weeks": "2026-03-18",
    "in 10 months": "2027-01-04",
    "three days ago": "2026-03-01",
    "next week": "2026-03-11",
    "end of the month": "2026-03-31",
}


@pytest.mark.parametrize(("phrase", "day"), PHRASES.items())
def test_a_phrase_gets_its_date(phrase, day):
    assert dates.pin(f"Ship it {phrase}.", WEDNESDAY) == f"Ship it {phrase} ({day})."
    assert dates.parse(phrase, WEDNESDAY) == day


@pytest.mark.parametrize(
    "text",
    ["call date.today() once", "run `at tomorrow`", "see logs/today", "the last week of May", "deploys run on Friday"],
)
def test_other_words_stay(text):
    assert dates.pin(text, WEDNESDAY) == text


def test_a_short_month_and_a_day_that_does_not_exist():
    assert dates.parse("in a month", date(2026, 1, 31)) == "2026-02-28"
    assert dates.mentioned("2026-02-30 or 2026-03-01") == ["2026-03-01"]
    with pytest.raises(UsageError, match="not a date"):
        dates.parse("2026-02-30", WEDNESDAY)


@given(st.lists(st.sampled_from([*PHRASES, "and", "ship"])), st.dates(date(2000, 1, 1), date(2100, 1, 1)))
def test_a_pinned_date_never_moves(words, later):
    pinned = dates.pin(", ".join(words), WEDNESDAY)
    assert dates.pin(pinned, later) == pinned
    assert set(dates.mentioned(pinned)) == {PHRASES[word] for word in words if word in PHRASES}


@pytest.mark.parametrize(
    "text",
    [
        "Tokens expire in 30 days",
        "The session cookie expires in 7 days",
        "Refresh tokens are revoked in two weeks",
        "A refund arrives in 5 days",
        "Invoices go out by Friday",
        "Billing always runs at the end of the month",
        "Reports cover last month",
        "Prune what is older than 30 days ago",
        "The start date defaults to today",
        "We migrated it in two days",
        "Archive it in 30 days after the last login",
        'The label says "tomorrow"',
    ],
)
def test_a_length_of_time_or_a_habit_gets_no_date(text):
    assert dates.pin(text, WEDNESDAY, "fact") == text


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("fact", "The freeze ends in two weeks"),
        ("fact", "We launch in two weeks"),
        ("fact", "Tokens will expire in two weeks"),
        ("watch", "The certificate expires in two weeks"),
        ("task", "Tokens never expire. Fix that in two weeks"),
    ],
)
def test_one_event_gets_its_date(kind, text):
    assert dates.pin(text, WEDNESDAY, kind) == f"{text} (2026-03-18)"
