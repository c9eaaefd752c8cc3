import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recovery import Filters, search
from recovery.core.errors import UsageError
from recovery.memory.lookup import find_stored
from recovery.memory.projects.identity import project_at
from recovery.search.embedding import load_embedder
from recovery.search.excerpt import MAX_EXCERPT_CHARS, matching_span
from recovery.search.index.updating import current_index
from recovery.search.terms import Wanted
from tests.builders import output_of, record, save, start_python

AUTH = "Login state stays outside the advisory object, because coupling them broke replay."
HASH = "9f2c1ab0d4e5f60718293a4b5c6d7e8f90123456"
FILLER = "The formatter ran over every file and changed a few lines. " * 7


@pytest.fixture
def stored(tmp_path):
    shop = project_at(tmp_path).key
    save(record("shop", ["Invoices are rounded per line.", "缓存失效导致菜单预览为空白。"], project=shop))
    texts = [AUTH, f"{FILLER}The crash is in parse_header.py since {HASH}.", "Invoices are not ours."]
    return save(record("auth", texts, {1: "Keep login state outside the advisory object"}, project="advisor"))


@pytest.fixture
def model():
    if not load_embedder()[0]:
        pytest.skip("the embedding model cannot be downloaded")


def test_an_item_is_returned_in_place_of_the_passage_it_quotes(stored):
    results = search("why did replay break?").results
    first = results[0].model_dump()
    assert first.keys() >= stored.report.items[0].model_dump().keys()
    wanted = {"kind": "decision", "session": stored.id, "transcript": "/logs/auth.jsonl", "date": "2026-03-04"}
    assert first.items() >= (wanted | {"superseded_by": None}).items()
    assert [result.evidence[0].quote for result in results].count(AUTH) == 1


def test_an_item_outranks_a_passage_with_the_same_words():
    save(record("a", [AUTH]))
    save(record("b", [AUTH], {1: AUTH}))
    first, second = search("advisory replay").results
    assert (first.kind, second.kind) == ("decision", "passage") and first.score > second.score


@pytest.mark.parametrize("query", ["parse_header.py", "header", HASH, HASH[:7], HASH[:12], "crashes"])
def test_a_passage_shows_its_matching_sentence(stored, query):
    result = search(query).results[0]
    (evidence,) = result.evidence
    assert result.statement == evidence.quote and evidence.quote.endswith(f"parse_header.py since {HASH}.")
    assert (result.kind, evidence.line) == ("passage", 2) and evidence.offset > 0
    assert evidence.quote in find_stored(result.id)[1].text


def test_chinese_is_found_by_its_words(stored):
    assert [result.statement for result in search("预览为什么空白").results] == ["缓存失效导致菜单预览为空白。"]


def test_filters(stored, tmp_path):
    assert [r.statement for r in search("invoices", Filters(project=tmp_path)).results] == [
        "Invoices are rounded per line."
    ]
    assert search("invoices", Filters(branch="x' OR '1'='1")).results == []
    assert {result.kind for result in search("replay", Filters(kind="passage")).results} == {"passage"}
    assert search("replay", Filters(kind="constraint")).results == []
    assert len(search("invoices", limit=1).results) == 1


def test_a_query_is_text(stored):
    for query in ['"broke replay"', 'replay"', "NOT replay", "-replay", "text:replay*", "(replay\\", "replay\udcff\0"]:
        assert stored.report.items[0].id in [result.id for result in search(query).results]
    for query in ["the", "?", "'", "why"]:
        assert all(0 < result.score <= 1 for result in search(query).results)


def test_nothing_related_gives_nothing(stored):
    assert search("giraffe savanna").results == []


def test_a_record_saved_after_indexing_is_found(stored):
    search("replay")
    later = save(record("later", ["The queue_drain worker stalls. 数据库连接泄漏。"]))
    assert [search(query).results[0].session for query in ("stalling drain", "连接")] == [later.id] * 2


def test_an_empty_store_says_so():
    assert "No session is stored" in search("anything").notes[0]


def test_a_session_with_no_prose_can_be_searched():
    save(record("a", []))
    assert search("anything").results == []


@pytest.mark.parametrize("arguments", [{"filters": Filters(kind="x")}, {"filters": Filters(since="May")}, {"limit": 0}])
def test_bad_arguments(arguments):
    with pytest.raises(UsageError):
        search("replay", **arguments)


@pytest.mark.parametrize(
    ("filters", "said"),
    [
        (Filters(agent="tset"), "is from the agent tset"),
        (Filters(branch="mian"), "is on the branch mian"),
        (Filters(file="nosuch.py"), "names the file nosuch.py"),
        (Filters(since="2026-04-01", until="2026-03-01"), "Swap the two"),
    ],
)
def test_a_filter_that_nothing_can_meet_is_named(stored, filters, said):
    found = search("replay", filters)
    assert found.results == [] and said in found.notes[0]


def test_a_sound_filter_is_not_blamed_for_a_miss(stored, model):
    found = search("how long do I boil an egg", Filters(agent="test", since="2026-03-04", until="2026-03-04"))
    assert (found.results, found.notes) == ([], [])


def search_without_model(query, tmp_path):
    code = f"from recovery import search; print(search({query!r}).model_dump_json())"
    return json.loads(output_of(start_python(code, HF_HUB_CACHE=str(tmp_path / "empty"), HF_HUB_OFFLINE="1")))


def test_without_the_model_full_text_works_and_says_so(stored, tmp_path):
    answer = search_without_model("replay", tmp_path)
    assert answer["results"][0]["kind"] == "decision"
    assert len(answer["notes"]) == 1 and "full text only" in answer["notes"][0]


def test_vectors_are_filled_in_once_the_model_is_there(stored, model, tmp_path):
    query = "user authentication kept apart from advisories"
    assert search_without_model(query, tmp_path)["notes"]
    answer = search(query)
    assert (answer.results[0].id, answer.notes) == (stored.report.items[0].id, [])
    assert any(row.vector is not None for row in current_index()[0].rows(stored.id))


@given(st.text(min_size=1, max_size=900).filter(str.strip), st.text(max_size=20))
def test_an_excerpt_is_never_empty_or_too_long(text, query):
    start, end = matching_span(text, Wanted(query, []))
    assert 0 <= start < end <= min(len(text), start + MAX_EXCERPT_CHARS)
