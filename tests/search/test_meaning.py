import numpy as np
import pytest

from recovery import search
from recovery.core.config import ConfigError, change_settings
from recovery.search.embedding import load_embedder
from recovery.search.index.session_rows import prepare
from recovery.search.index.updating import Index, current_index
from recovery.search.nearness import vectors
from tests.builders import record, save

SAID = ["Rolling back a deploy takes one command.", "Keep prices in SQLite.", "The linter runs on every push."]
JAPANESE = ["価格はデータベースに保存する。", "デプロイを元に戻す手順を書いた。", "画像は夜間に圧縮される。"]


@pytest.fixture(autouse=True)
def model():
    if not load_embedder()[0]:
        pytest.skip("the embedding model cannot be downloaded")


@pytest.mark.parametrize(
    ("question", "answer"), [("how do I undo a release", 0), ("which database holds what things cost", 1)]
)
def test_a_question_finds_an_answer_that_has_none_of_its_words(question, answer):
    save(record("a", SAID))
    found = search(question)
    assert (found.results[0].statement, found.weak) == (SAID[answer], True)


def test_a_good_match_is_not_weak_and_an_unrelated_question_has_none():
    save(record("a", SAID))
    good, unrelated = search("where do we keep prices"), search("how long do I boil an egg")
    assert (good.results[0].statement, good.weak) == (SAID[1], False)
    assert (unrelated.results, unrelated.weak) == ([], False)


def test_every_passage_has_a_vector():
    stored = save(record("a", [f"Step {number} went well." for number in range(60)]))
    assert [row.vector is not None for row in current_index()[0].rows(stored.id)] == [True] * 60


def test_japanese_is_found_by_its_meaning(multilingual):
    save(record("a", JAPANESE))
    assert search("値段の置き場所").results[0].statement == JAPANESE[0]
    assert search("キリンの首はなぜ長い").results == []
    assert np.argmax(vectors(JAPANESE) @ vectors(["リリースの取り消し方"], keep=False)[0]) == 1


def test_a_miss_says_when_the_answer_may_be_in_another_script(multilingual):
    save(record("a", JAPANESE))
    assert "Ask in its own language" in search("where are prices kept").notes[0]
    assert search("キリンの首はなぜ長い").notes == []
    save(record("b", SAID))
    assert "Ask in English" in search("キリンの首はなぜ長い").notes[0]
    assert search("where do we keep prices").notes == search("価格").notes == []


def test_a_worker_leaves_other_scripts_to_its_parent(multilingual):
    english, japanese = save(record("a", SAID)), save(record("b", JAPANESE))
    prepared = [prepare(each.id, in_worker=True) for each in (english, japanese)]
    assert [len(each.rows) for each in prepared] == [3, 0]
    Index().add(prepared)
    rows = Index().update(set())[0].rows(japanese.id)
    assert [row.vector is not None for row in rows] == [True] * 3


def test_changing_the_model_makes_the_vectors_again(multilingual):
    stored = save(record("a", SAID))
    search("prices")
    before = {row.space for row in current_index()[0].rows(stored.id)}
    change_settings(embedding_model=multilingual)
    assert search("Wo werden die Preise gespeichert?").results[0].statement == SAID[1]
    assert before.isdisjoint(row.space for row in current_index()[0].rows(stored.id))


def test_a_missing_multilingual_model_is_said_and_words_still_match(monkeypatch):
    monkeypatch.setenv("RECOVER_MULTILINGUAL_MODEL", "nobody/nothing@" + "0" * 40)
    save(record("a", JAPANESE))
    found = search("価格")
    assert found.results[0].statement == JAPANESE[0]
    assert len(found.notes) == 1 and "`recover index` downloads" in found.notes[0]


@pytest.mark.parametrize("name", ["owner/name", "owner/name@main", "none", "../name@" + "0" * 40])
def test_a_model_must_be_pinned(name):
    with pytest.raises(ConfigError, match="OWNER/NAME@COMMIT"):
        change_settings(embedding_model=name)
