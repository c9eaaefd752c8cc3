import json

from hypothesis import given
from hypothesis import strategies as st

from recovery import search
from recovery.search.candidates import Candidate
from recovery.search.index.rows import Row
from recovery.search.ranking import rank
from recovery.search.terms import Wanted
from tests.builders import record, save

QUERY = "why does the retry budget reset"
TEXT = "A reset of the retry budget hides a dead host."


def candidate(name, text=TEXT, *, kind="passage", session=None, bm25=1.0, gist=None, **entry):
    row = Row(name, session or name, "", kind, "", "", text, json.dumps({"role": "agent"} | entry), False)
    return Candidate(row, bm25, gist)


def order(*candidates):
    ranked = rank(list(candidates), QUERY, Wanted(QUERY, [each.terms for each in candidates]))
    assert all(0 < each.score <= 1 for each in ranked)
    return [each.row.id for each in ranked]


@given(st.sampled_from(["user", "agent", "thinking"]), st.floats(0, 1), st.floats(0, 1), st.none() | st.floats(-1, 1))
def test_any_item_outranks_any_passage_that_fits_as_well(role, worth, bm25, gist):
    passage = candidate("a", role=role, bm25=bm25, gist=gist)
    assert order(passage, candidate("z", kind="decision", score=worth, bm25=bm25, gist=gist)) == ["z", "a"]


def test_words_that_stand_together_count_for_more():
    apart = candidate("a", "Retry later, reset nothing, and watch the budget.")
    assert order(apart, candidate("z", "Later, watch nothing and reset the retry budget."))[0] == "z"


def test_a_session_that_discussed_the_subject_beats_a_chance_match():
    again = candidate("y", "The retry budget is per host.", session="z", bm25=0.5)
    assert order(candidate("a"), candidate("z"), again)[0] == "z"


def test_a_log_entry_outranks_a_doubtful_item():
    assert order(candidate("a", kind="decision", score=0.3), candidate("z", kind="decision")) == ["z", "a"]


def test_a_row_that_shares_neither_words_nor_meaning_is_dropped():
    save(record("a", [TEXT, "Lunch is at noon."]))
    assert [result.statement for result in search(QUERY).results] == [TEXT]


def test_one_exact_error_beats_a_session_full_of_its_words():
    save(record("talk", [f"Pool {n} was exhausted, so the connection had to wait." for n in range(9)]))
    seen = save(record("crash", ["It died with connection pool exhausted."]))
    assert search("connection pool exhausted").results[0].session == seen.id
