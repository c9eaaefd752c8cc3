import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.turns import ToolCall, Turn
from recovery.core.errors import NotFoundError, StoreError
from recovery.memory.lookup import find_stored
from recovery.store.passages import passages
from recovery.store.records import load, load_report, merge, session_ids, stamps
from tests.builders import output_of, record, save, start_python

TEXTS = [f"This is what was said on line {line}." for line in range(1, 9)]
MODEL = "openai:test"


def statements(stored):
    return [item.statement for item in stored.report.items]


def file_of(home, stored):
    return home / "records" / f"{stored.id}.jsonl"


def test_a_record_comes_back_as_it_was_saved():
    fresh = record("a", ["日本語\u2028and\r\nbreaks \x00", "second"], {1: "one"}, project="p")
    fresh.turns.append(Turn(3, "tool", tool=ToolCall("Bash", "shell", "ls", ["a.py"], "failed", "no", 4)))
    assert save(fresh) == fresh
    assert (load(fresh.id), load_report(fresh.id), session_ids()) == (fresh, fresh.report, [fresh.id])


def test_half_an_emoji_does_not_stop_a_save():
    assert load(save(record("a", ["cut off here \ud83d"])).id).turns[0].text == "cut off here ?"


def test_an_unchanged_record_is_not_rewritten():
    save(record("a", TEXTS, {1: "one"}))
    before = stamps()
    save(record("a", TEXTS, {1: "one"}))
    assert stamps() == before


def test_a_shorter_transcript_never_replaces_a_longer_record():
    longer = save(record("a", TEXTS, {7: "late"}))
    assert save(record("a", TEXTS[:3], {1: "early"})) == longer == load(longer.id)


@pytest.mark.parametrize("weaker", [{"extractor": "offline"}, {"extractor": MODEL, "complete": False}])
def test_a_models_items_stay_and_later_lines_add_to_them(weaker):
    save(record("a", TEXTS[:4], {2: "model"}, extractor=MODEL))
    grown = save(record("a", TEXTS[:6], {3: "already read", 5: "first try"}, **weaker))
    assert statements(grown) == ["model", "first try"]
    again = save(record("a", TEXTS, {3: "already read", 5: "second try", 8: "last"}, **weaker))
    assert statements(load(again.id)) == ["model", "second try", "last"]
    assert (again.report.extractor, len(again.turns)) == (MODEL, 8)


def test_a_complete_model_run_replaces_what_it_read():
    save(record("a", TEXTS, {2: "offline", 7: "late"}))
    assert statements(save(record("a", TEXTS[:4], {1: "model"}, extractor=MODEL))) == ["model", "late"]
    assert statements(save(record("a", TEXTS, {3: "better"}, extractor=MODEL))) == ["better"]


def test_a_subagents_items_count_from_their_place_in_the_conversation():
    fresh = record("a", TEXTS, {1: "subagent"})
    fresh.turns.insert(6, Turn(1, "report", TEXTS[0], file="sub.jsonl"))
    fresh.report.items[0].evidence[0].file = "sub.jsonl"
    assert statements(merge(record("a", TEXTS[:4], {2: "model"}, extractor=MODEL), fresh)) == ["model", "subagent"]


@pytest.mark.parametrize("complete", [True, False])
def test_checks_made_between_merge_and_save_stand(complete):
    stored = save(record("a", TEXTS[:4], {2: "model"}, extractor=MODEL))
    merged = merge(stored, record("a", TEXTS, verdict="discard", complete=complete))
    assert merged.report.verdict == "recover"
    merged.report.items[0].workspace.status = "recorded"
    assert stored.report.items[0].workspace.status == "unchecked"
    assert load(save(merged).id).report.items[0].workspace.status == "recorded"


def test_a_session_keeps_its_project_when_the_workspace_is_gone():
    save(record("a", TEXTS, project="p"))
    assert save(record("a", TEXTS)).report.project.key == "p"


@given(st.lists(st.tuples(st.integers(1, 8), st.booleans()), min_size=1, max_size=8))
def test_any_order_of_runs_keeps_the_longest_conversation_and_reading(runs):
    standing = None
    for length, by_model in runs:
        extractor = MODEL if by_model else "offline"
        items = dict.fromkeys(range(1, length + 1), extractor)
        standing = merge(standing, record("a", TEXTS[:length], items, extractor=extractor))
    longest = max(length for length, _ in runs)
    read = max((length for length, by_model in runs if by_model), default=0)
    assert len(standing.turns) == longest
    assert statements(standing) == [MODEL] * read + ["offline"] * (longest - read)


def test_processes_saving_at_once_leave_the_longest_record():
    code = (
        "from tests.builders import record, save\n"
        "for n in range({}, 61, 3): assert len(save(record('a', ['some words'] * n)).turns) >= n"
    )
    for process in [start_python(code.format(first)) for first in (1, 2, 3)]:
        output_of(process)
    assert [len(load(key).turns) for key in session_ids()] == [60]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content.replace(b'"format_version":1', b'"format_version":99', 1), "newer version"),
        (lambda content: content[:-9], "damaged"),
        (lambda content: b"".join(content.splitlines(keepends=True)[:-1]), "damaged"),
        (lambda content: b"", "damaged"),
        (lambda content: b"\xff\x00" + content, "damaged"),
        (lambda content: content.replace(b'"role":"agent"', b'"role":7'), "damaged"),
    ],
)
def test_an_unreadable_record_is_explained_and_left_alone(home, spoil, message):
    path = file_of(home, save(record("a", TEXTS)))
    path.write_bytes(spoiled := spoil(path.read_bytes()))
    with pytest.raises(StoreError, match=message):
        save(record("a", TEXTS))
    assert path.read_bytes() == spoiled


def test_the_report_is_read_without_the_conversation(home):
    stored = save(record("a", TEXTS))
    file_of(home, stored).write_bytes(file_of(home, stored).read_bytes()[:-9])
    assert load_report(stored.id) == stored.report


def test_find_resolves_every_sort_of_id_with_or_without_the_cache(home):
    file_of(home, save(record("broken", TEXTS))).write_bytes(b"{")
    save(record("run-12", TEXTS, {2: "other"}))
    stored = save(record("run-1", TEXTS, {2: "two"}))
    item, passage = stored.report.items[0], passages(stored.id, stored.turns)[4]
    for _ in range(2):
        assert find_stored(stored.id) == find_stored(stored.id[:4]) == find_stored("run-1") == (stored, None)
        assert find_stored(item.id) == find_stored(item.id[:6]) == (stored, item)
        assert find_stored(passage.id[:6]) == (stored, passage)
        shutil.rmtree(home / "cache")


def test_find_lists_the_candidates_of_an_ambiguous_prefix():
    first, second = save(record("run-1", TEXTS)), save(record("run-2", TEXTS))
    with pytest.raises(NotFoundError) as error:
        find_stored("run")
    assert first.id in str(error.value) and second.id in str(error.value)


@pytest.mark.parametrize("wanted", ["", " ", "zzz", "*", "../records", "\0"])
def test_find_refuses_what_is_no_id(wanted):
    save(record("a", TEXTS))
    with pytest.raises(NotFoundError):
        find_stored(wanted)


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_only_the_owner_can_read_the_store(home):
    save(record("a", TEXTS))
    assert [path for path in [home, *home.rglob("*")] if path.stat().st_mode & 0o077] == []
