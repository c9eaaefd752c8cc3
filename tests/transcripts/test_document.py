import json
from io import BytesIO
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recovery.transcripts.decoding import document
from recovery.transcripts.decoding.limits import TOO_DEEP

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
)
MESSAGES = [{"role": "user", "parts": [{"text": f"message {number}"}], "n": number} for number in range(4)]


def parse(text):
    damage = []
    return list(document.read_values(BytesIO(text.encode()), damage, unwrap=False)), damage


@given(VALUES, st.sampled_from([None, 0, 2, "\t"]))
def test_sound_json_is_read_as_it_is(value, indent):
    with patch.object(document, "CHUNK_BYTES", 7):
        assert parse(json.dumps([value, "x" * 3000, value], indent=indent)) == ([[value, "x" * 3000, value]], [])


def test_values_know_their_lines():
    [root], _ = parse('\n{\n "a": [\n  "x",\n  {"b": "y\\ud83d"}\n ]\n}')
    first, second = root["a"]
    assert (root.line, first.line, second.line, second["b"].line, second["b"]) == (2, 4, 5, 5, "y\ufffd")


@pytest.mark.parametrize("junk", ["@@ junk", "\0" * 40, '"cut', ""])
def test_a_ruined_line_costs_at_most_its_own_element(junk):
    lines = json.dumps({"messages": MESSAGES, "id": "s"}, indent=2).split("\n")
    for index in range(2, len(lines) - 3):
        values, damage = parse("\n".join([*lines[:index], junk, *lines[index + 1 :]]))
        assert sum(message in values[0]["messages"] for message in MESSAGES) >= 3, index
        assert values[0]["id"] == "s"
        assert not junk or damage[0].line == index + 1


def test_damage_within_one_long_line_costs_only_nearby_elements():
    text = json.dumps(MESSAGES)
    for start in range(text.index("message 1"), text.index("message 2") - 50):
        values, _ = parse(text[:start] + "\0" * 5 + text[start + 5 :])
        assert (values[0][0], values[0][-1]) == (MESSAGES[0], MESSAGES[-1]), start


def test_nesting_is_limited():
    assert TOO_DEEP in [loss.problem for loss in parse("[" * 100_000)[1]]
