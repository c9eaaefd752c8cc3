from hypothesis import given
from hypothesis import strategies as st

from extractors import offline
from extractors.offline.sentences import split
from extractors.terms import terms
from extractors.turns import Turn
from tests.chat import DECISION


def texts(text, role="agent"):
    return [sentence.text for sentence in split([Turn(1, role, text)])]


def test_code_and_abbreviations_end_no_sentence():
    text = "Use `a. b`, e.g. in **tests**. Not here!\n```py\nskipped = True\n```\n- 不要用缓存。改用文件。"
    assert texts(text) == ["Use `a. b`, e.g. in tests.", "Not here!", "不要用缓存。", "改用文件。"]


def test_hard_wrapped_lines_are_one_sentence():
    text = "The queue is drained by the worker before the process is allowed to\n  exit, so nothing is lost."
    assert len(texts(text)) == 1


def test_terms_join_identifiers_with_prose():
    assert terms("parseJsonLine retry_count") == terms("parsing the JSON lines, retries counted")


def test_a_quote_in_a_markdown_transcript_cites_its_own_line():
    turns = [Turn(1, "user", "Redis?"), Turn(10, "agent", f"\n\n```\nx\n```\n{DECISION}", multiline=True)]
    assert offline.extract(turns).items[0].evidence[0].line == 15


pieces = st.sampled_from([DECISION, "\n", "- ", "| a | b |", "```", "**", "# ", "because ", ". ", "`", "不要。", " — "])
prose = st.lists(pieces | st.text(max_size=12), max_size=14).map("".join)


@given(st.lists(st.tuples(st.sampled_from(["user", "agent", "plan", "thinking"]), prose), max_size=6))
def test_every_quote_is_where_it_says(said):
    turns = [Turn(line, role, text) for line, (role, text) in enumerate(said, 1)]
    for item in offline.extract(turns, min_score=0).items:
        assert item.statement
        for evidence in item.evidence:
            assert turns[evidence.line - 1].text.startswith(evidence.quote, evidence.offset)
