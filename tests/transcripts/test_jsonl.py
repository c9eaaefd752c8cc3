import json
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recovery.transcripts.decoding import jsonl

A, B = b'{"n":1}\n', b'{"n":2}\n'


def parse(content):
    damage = []
    records = [(record.line, record.data) for record in jsonl.read_records(BytesIO(content), damage)]
    return records, [(loss.line, loss.offset, loss.problem) for loss in damage]


@pytest.mark.parametrize(
    ("content", "lines", "damage"),
    [
        (A + B + b'{"n":"cut', [1, 2], [(3, 16, "torn last line")]),
        (A + B + b'{"n":{"inner":3}', [1, 2], [(3, 16, "torn last line")]),
        (A + b"\0" * 300 + b"\n" + B, [1, 3], [(2, 8, "NUL bytes in place of data")]),
        (A + B.strip() + b"\0" * 9000, [1, 2], [(2, 8, "NUL bytes in place of data")]),
        (A + b'{"x":{"y":0},"pr' + B, [1, 2], [(2, 8, "partial record beside a whole one")]),
        (A + b'{"n":"\xe6\x87\n' + B, [1, 3], [(2, 8, "unreadable line")]),
        (A.strip() + B, [1, 1], []),
        (A.strip() + b"\r" + B, [1, 1], []),
        (A.strip() + b",\n" + B, [1, 2], []),
        (b"\xef\xbb\xbf" + A.strip() + b"\r\n\r\n" + B, [1, 3], []),
    ],
)
def test_intact_records_survive_and_losses_are_located(content, lines, damage):
    assert parse(content) == ([(lines[0], {"n": 1}), (lines[1], {"n": 2})], damage)


@pytest.mark.parametrize(
    ("raw", "text"),
    [(rb"a\ud83d b", "a\ufffd b"), (b"a\xffb", "a\ufffdb"), (b"a\n\nb", "a\n\nb"), ("a\u2028b".encode(), "a\u2028b")],
)
def test_odd_strings_are_repaired(raw, text):
    records, _ = parse(b'{"t":"' + raw + b'"}\n' + A)
    assert records == [(1, {"t": text}), (2 + raw.count(b"\n"), {"n": 1})]


def test_an_overlong_line_is_skipped(monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_LINE_BYTES", 100)
    records, damage = parse(b'{"t":"' + b"x" * 500 + b'"}\n' + A)
    assert records == [(2, {"n": 1})]
    assert damage[0][:2] == (1, 0)


@given(st.lists(st.text(), min_size=1, max_size=6), st.data())
def test_a_cut_at_any_byte_keeps_exactly_the_whole_records(texts, data):
    records = [{"message": {"text": text}} for text in texts]
    content = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()
    cut = data.draw(st.integers(0, len(content)))
    assert [record for _, record in parse(content[:cut])[0]] == records[: content[: cut + 1].count(b"\n")]


@given(st.binary(max_size=200))
def test_junk_between_records_costs_neither(junk):
    records, _ = parse(A + junk + b"\n" + B)
    assert (records[0], records[-1]) == ((1, {"n": 1}), (3 + junk.count(b"\n"), {"n": 2}))
