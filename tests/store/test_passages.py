from hypothesis import given
from hypothesis import strategies as st

from extractors.turns import Turn
from recovery.store.passages import MAX_CHARS, passages

PIECES = ["A sentence. ", "1. ", "\n", "\r\n\n", "word " * 90, "x" * 800, "長い文です。", " " * 400]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=20), max_size=30).map("".join))
def test_passages_are_bounded_verbatim_and_in_order(text):
    end = 0
    for passage in passages("s", [Turn(5, "agent", text, multiline=True)]):
        assert end <= passage.offset and len(passage.text) <= MAX_CHARS
        end = passage.offset + len(passage.text)
        assert text[passage.offset : end] == passage.text
        assert passage.line == 5 + text[: passage.offset].count("\n")


def test_long_prose_is_cut_between_sentences_and_loses_none():
    text = " ".join(f"Sentence number {n} says something." for n in range(100))
    cut = [passage.text for passage in passages("s", [Turn(1, "agent", text)])]
    assert len(cut) > 1 and all(part.endswith("something.") for part in cut) and " ".join(cut) == text


def test_ids_are_distinct_and_survive_growth():
    turns = [Turn(1, "thinking", "A thought on the first line."), Turn(1, "agent", "A reply on the same line.")]
    before = [passage.id for passage in passages("s", turns)]
    more = [Turn(2, "event", "Interrupted by the user"), Turn(3, "user", "And a later request.")]
    after = [passage.id for passage in passages("s", turns + more)]
    assert after[:2] == before and len(set(after)) == len(after) == 3
