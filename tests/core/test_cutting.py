import pytest
from hypothesis import given
from hypothesis import strategies as st

from recovery.core.cutting import around


@pytest.mark.parametrize(
    ("text", "piece"),
    [
        ("short HERE text", "short HERE text"),
        ("one two three four HERE five six seven eight", "…four HERE five six…"),
        (
            "so **a long bold phrase** HERE `some long code span` end",
            "…**a long bold phrase** HERE `some long code span`…",
        ),
        ("```\nfirst line of code\nx = HERE\n```", "```\n…\nx = HERE\n```"),
        (
            "Intro\n| first cell of it | HERE | last cell of it |\nEnd",
            "…\n| first cell of it | HERE | last cell of it |\n…",
        ),
    ],
)
def test_a_cut_leaves_markup_whole(text, piece):
    start = text.index("HERE")
    assert around(text, start, start + 4, 10) == piece


@given(st.text("ab `*|[]()\n", max_size=80), st.integers(0, 80), st.integers(0, 20), st.integers(0, 20))
def test_the_middle_is_always_kept(text, start, length, margin):
    start = min(start, len(text))
    end = min(start + length, len(text))
    assert text[start:end] in around(text, start, end, margin)
