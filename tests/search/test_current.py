"""Search shows what is still true: it follows the links, and with none it puts later talk first."""

import pytest

import recovery
from extractors.schema import Reading
from recovery import Filters, search
from recovery.operations.linking import link
from recovery.search.embedding import load_embedder
from tests.builders import record, save
from tests.stages.test_link import judged

OLD = "Usage events are posted to a Supabase function."
AGAIN = "We send usage events to the Supabase edge function."
OLD_TALK = "Deployed: the Supabase function now receives usage events from the command line, posted in batches."
NEW = "Telemetry goes to PostHog."
NEWEST = "Metrics stay on the laptop."
OTHER = "Usage of the printer is billed by the receipt, and events there are free."


@pytest.fixture
def say(key):
    def said(day, *texts, points=(1,), by="agent", project=key):
        made = record(
            f"day{day}", texts, {line: texts[line - 1] for line in points}, project=project, extractor="model"
        )
        made.report.session.ended = f"2026-03-{day:02}T10:00:00Z"
        for item in made.report.items:
            item.by = by
        return next((item.id for item in save(made).report.items), None)

    return said


@pytest.fixture
def model():
    if not load_embedder()[0]:
        pytest.skip("the embedding model cannot be downloaded")


def marks(query, filters=None, **more):
    return [(result.statement, result.superseded_by) for result in search(query, filters, **more).results]


def test_what_stands_comes_before_a_retired_hit_though_it_shares_no_word(say):
    old, new, newest = say(1, OLD), say(2, NEW), say(3, NEWEST)
    link(new, "replaces", old)
    link(newest, "replaces", new)
    found = marks("Supabase function")
    assert (found[0], found[-1]) == ((NEWEST, None), (OLD, new))
    assert marks("Supabase function", limit=1) == [(NEWEST, None)]


def test_a_successor_must_meet_the_filters(say):
    old, new = say(1, OLD), say(5, NEW)
    link(new, "replaces", old)
    assert marks("Supabase function", Filters(until="2026-03-02")) == [(OLD, new)]


def test_talk_of_a_retired_point_is_marked_and_other_talk_is_not(say, model):
    old, new = say(1, OLD, OTHER, OLD_TALK), say(2, NEW)
    link(new, "replaces", old)
    found = dict(marks("usage events", Filters(kind="passage")))
    assert (found[OLD], found[OLD_TALK], found[OTHER]) == (new, new, None)


def test_a_point_that_stands_does_not_quote_the_talk_of_a_retired_one(say, key, model):
    wider = "Usage events from the command line are deployed in batches, whichever function receives them."
    made = record("both", [wider, OLD, f"{OLD} Usage events are in batches."], {1: wider, 2: OLD}, project=key)
    made.report.items[0].why = OLD
    stands, old = (item.id for item in save(made).report.items)
    link(say(9, NEW), "replaces", old)
    assert [result.also for result in search("usage events in batches").results if result.id == stands] == [[]]


def test_dismissing_the_link_takes_the_marks_away(say):
    old, new = say(1, OLD, OLD_TALK), say(2, NEW)
    recovery.dismiss(link(new, "replaces", old).id)
    assert {mark for _, mark in marks("Supabase function")} == {None}


def test_repeats_are_shown_once_with_their_count(say, cli):
    first, second = say(1, OLD), say(2, AGAIN)
    link(second, "repeats", first)
    assert [(result.id, result.repeats) for result in search("Supabase function").results] == [(second, 1)]
    assert "said 2 times" in cli("search", "Supabase function").out
    assert marks("Supabase function", Filters(until="2026-03-01")) == [(OLD, None)]


def test_a_disputed_rule_says_so_and_stays_first(say, key, cli):
    against = "Usage events are no longer posted to a Supabase function."
    rule, remark = say(1, OLD, by="user"), say(2, against)
    judged(key, (against, "replaces", OLD))
    first = search("usage events Supabase").results[0]
    assert (first.id, first.disputed_by, first.superseded_by) == (rule, remark, None)
    assert f"disputed by {remark[:4]}" in cli("search", "usage events Supabase").out


def test_a_passage_that_only_repeats_a_point_gives_way_to_other_results(say, model):
    echoes = [f"{lead} usage events are posted to a Supabase function." for lead in ("So", "Yes,", "Again,", "Now")]
    say(1, OLD, *echoes, OTHER)
    assert [statement for statement, _ in marks("usage events", limit=2)] == [OLD, OTHER]


def test_with_no_link_the_latest_comes_first_and_nothing_is_retired(say, model, cli):
    older, later = "The request timeout is 30 seconds.", "I raised the timeout of each request to 90 seconds."
    say(1, older, points=())
    say(2, later, points=())
    first, second = search("what is the timeout for a request?").results
    assert (first.statement, first.later_talk, second.later_talk) == (later, None, first.id)
    assert not second.superseded_by and first.score >= second.score
    assert f"there is later talk of this: {first.id[:4]}" in cli("search", "what is the timeout for a request?").out


def test_another_projects_talk_is_not_later_talk(say, model):
    say(1, OLD, points=())
    say(2, AGAIN, points=(), project="elsewhere")
    assert [result.later_talk for result in search("usage events Supabase").results] == [None, None]


def test_a_settled_choice_is_found_by_a_question_that_it_answers(key):
    made = record("settled", [NEW], {1: NEW}, project=key, extractor="model")
    (item,) = made.report.items
    item.questions = ["Which vendor receives our analytics?"]
    made.report.items, made.report.reading = [], Reading(settled=[item])
    save(made)
    assert search("analytics vendor").results[0].id == item.id
