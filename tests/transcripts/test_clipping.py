from hypothesis import given
from hypothesis import strategies as st

from recovery.transcripts.clipping import GAP, clip_line, clip_middle


@given(st.lists(st.from_regex(r"<[a-z]{1,30}>[ \n]", fullmatch=True), max_size=30), st.integers(2, 200))
def test_no_word_is_cut(words, limit):
    text = "".join(words)
    for clipped in (clip_line(text, limit), clip_middle(text, limit)):
        assert set(clipped.split()) <= {*text.split(), GAP}
        assert len(clipped) <= limit + 4


def test_a_private_key_is_never_left_in_part():
    key = "-----BEGIN PRIVATE KEY-----\n" + "AAAABBBB\n" * 40 + "-----END PRIVATE KEY-----"
    assert clip_middle(f"before\n{key}\nafter", 200) == f"before\n{GAP}\nafter"
