import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.grounding import QuoteFinder
from extractors.turns import ToolCall, Turn
from tests.extractors.llm.scenarios import CHOICE, FAILURE, TURNS

MARKDOWN = "Findings:\n\nThe **cache** must  not hold `tokens` for more than 30 seconds, since replicas share it."


def locate(turns, quote, cited=0):
    located = QuoteFinder(turns).locate(quote, cited)
    return located and located.evidence


def test_the_cited_turn_wins_and_a_wrong_citation_is_corrected():
    turns = [Turn(1, "agent", CHOICE), Turn(5, "user", "ok"), Turn(9, "agent", CHOICE, file="sub.jsonl")]
    assert [(e.line, e.file) for e in (locate(turns, CHOICE, 0), locate(turns, CHOICE, 2))] == [
        (1, None),
        (9, "sub.jsonl"),
    ]
    assert locate(TURNS, CHOICE, -400).line == 7


def test_tool_output_is_on_its_own_line():
    assert locate(TURNS, FAILURE, 1).line == 4


@pytest.mark.parametrize(
    "quote",
    [
        "the cache must not hold tokens for more than 30 seconds",
        "The cache must not hold token for more then 30 seconds",
        "The cache must not hold tokens for more than 30 seconds ... replicas share it",
    ],
)
def test_a_reworded_copy_gives_the_transcripts_own_words(quote):
    evidence = locate([Turn(10, "agent", MARKDOWN, multiline=True)], quote)
    assert evidence.quote == "The **cache** must  not hold `tokens` for more than 30 seconds"
    assert (evidence.line, evidence.offset) == (12, 11)


@pytest.mark.parametrize(
    "quote",
    [
        "",
        "replicas share it",
        "-" * 50,
        "The cache must hold tokens for more than 30 seconds, since replicas share it",
        "The cache must not hold tokens for more than 90 seconds, since replicas share it",
        "The cache must not hold emails for more than 30 seconds, since replicas share it",
        "The cache must not hold passwords or user names, since auditors read it",
        "The cache must not hold tokens for more than 30 seconds ... so use Redis",
        "Yes, go ahead with that plan and also replace the whole database with flat files",
    ],
)
def test_short_loose_or_altered_quotes_are_not_found(quote):
    assert locate([Turn(1, "agent", MARKDOWN), Turn(2, "user", "Yes, go ahead with that plan")], quote) is None


def test_a_terse_rule_counts_only_as_the_whole_cited_message():
    turns = [Turn(1, "user", "Never use mocks."), Turn(2, "agent", "Never use mocks.")]
    assert locate(turns, "never use mocks", 0).line == 1
    assert locate(turns, "never use mocks", 1) is None


def test_text_without_spaces():
    assert (
        locate(
            [Turn(1, "user", "好的。队列改用数据库，因为文件总是被锁住。")], "队列改用数据库, 因为文件总是被锁住"
        ).offset
        == 3
    )


@given(st.lists(st.text("abcİß数 *\n_", min_size=3), min_size=20, max_size=40), st.integers(0, 9), st.text(max_size=2))
def test_evidence_is_always_a_slice_of_its_turn(words, start, noise):
    text = " ".join(words)
    if evidence := locate([Turn(3, "agent", text, multiline=True)], noise + text[start:].upper()):
        assert evidence.quote
        assert text[evidence.offset :].startswith(evidence.quote)
        assert evidence.line == 3 + text[: evidence.offset].count("\n")


def test_a_quote_never_spans_what_a_reader_clipped():
    output = "collected 12 items in tests…" + FAILURE
    turns = [Turn(1, "tool", tool=ToolCall("Bash", output=output, output_line=2))]
    assert locate(turns, output) is None
    assert locate(turns, FAILURE).offset == output.index(FAILURE)
