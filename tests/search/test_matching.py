import os

import pytest

from recovery import Filters, search
from recovery.search.index import kept_open, table
from recovery.search.index.rows import rows_of
from tests.builders import record, save

TEXTS = [
    "The call to parseJsonLine drops a torn record.",
    "It failed with: use of closed network connection.",
    "A closed door is no use to a network, and the connection is elsewhere.",
    "The deduplication step lives in src/billing/ledger.py now.",
    "데이터베이스에서 연결이 끊어졌습니다.",
]


def found(query, **filters):
    return [result.statement for result in search(query, Filters(**filters)).results]


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("parseJsonLine", 0),
        ("parse line", 0),
        ("parse_json_line", 0),
        ("use of closed network connection", 1),
        ("dedupilcation", 3),
        ("ledgr", 3),
        ("연결", 4),
    ],
)
def test_names_errors_typos_and_korean(query, line):
    save(record("a", TEXTS))
    assert found(query)[0] == TEXTS[line]


def test_a_correction_is_stated():
    save(record("a", TEXTS))
    assert "Searched for deduplication instead of dedupliction." in search("dedupliction").notes


def test_one_word_in_common_is_no_answer():
    save(record("a", TEXTS))
    assert found("which record did the Beatles release in London") == []


def test_each_filter_keeps_its_own_and_drops_the_rest():
    session = record("a", TEXTS)
    session.report.session.agent, session.report.session.branch = "Claude Code", "it's/main"
    save(session)
    for name, fitting, other in [
        ("agent", "claude-code", "codex"),
        ("branch", "it's/main", "main"),
        ("since", "2026-03-04", "2026-03-05"),
        ("until", "2026-03-04", "2026-03-03"),
        ("file", "ledger.py", "edger.py"),
        ("file", "src/billing", "src/%"),
        ("file", "/home/me/src/billing/ledger.py", "other/ledger.py"),
    ]:
        assert (found("deduplication", **{name: fitting}), found("deduplication", **{name: other})) == ([TEXTS[3]], [])


def test_rows_are_filtered_by_tag(tmp_path):
    rows = rows_of(record("a", TEXTS[1:3]))
    rows[0].tags = ["ops", "it's"]
    tagged = table.Table(tmp_path / "table")
    tagged.replace([rows[0].session], rows)
    tagged.tidy()
    assert [row.text for row, _ in tagged.matching("network", {"tags": ["it's"]}, 5)] == [rows[0].text]
    assert tagged.matching("network", {"tags": ["op"]}, 5) == []


def test_it_says_when_only_another_project_knows(tmp_path):
    save(record("a", TEXTS, project="elsewhere"))
    here = Filters(project=tmp_path)
    assert "--all" in search("deduplication", here).notes[0]
    assert not any("--all" in note for note in search("giraffe", here).notes)


def test_a_point_made_twice_is_one_result():
    said = ["Retries are off because they double the card charges.", "So: retries stay off, they double card charges."]
    save(record("a", said, {1: said[0]}))
    (result,) = search("retries charges").results
    assert (result.kind, [quote.quote for quote in result.evidence], result.also) == ("decision", said, said[1:])


def test_the_open_table_is_reused_until_a_record_is_written(home, monkeypatch):
    save(record("a", TEXTS))
    os.utime(home / "records", (0, 0))
    found("torn"), found("torn")
    with monkeypatch.context() as patched:
        patched.delattr(kept_open, "current_index")
        assert found("torn") == [TEXTS[0]]
    assert not list((home / "locks").glob("reader-*"))
    save(record("b", ["The quasar job is nightly."]))
    assert found("quasar") == ["The quasar job is nightly."]


def test_a_table_with_every_index_gives_the_same_answers(monkeypatch):
    monkeypatch.setattr(table, "_MAX_SCANNED_ROWS", 1)
    monkeypatch.setattr(table, "_MIN_INDEXED_VECTORS", 4)
    save(record("a", TEXTS, dict(enumerate(TEXTS, 1))))
    assert found("torn record", kind="decision")[0] == TEXTS[0]
    save(record("b", ["The quasar job is nightly."]))
    assert found("quasar", kind="passage") == ["The quasar job is nightly."]
