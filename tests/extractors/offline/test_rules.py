import pytest

from extractors import offline
from extractors.offline.rules import standing_rules
from extractors.turns import Turn

RULES = ["Never use floats for money.", "Never use Kafka in this project.", "Never use jQuery in the kiosk pages."]


def conversation(*messages):
    said = [each for text in messages for each in (("user", text), ("agent", "Understood."))]
    return [Turn(line, *each) for line, each in enumerate(said, 1)]


def rules(*messages):
    return [rule.quote for rule in standing_rules(conversation(*messages))]


@pytest.mark.parametrize("messages", [RULES, [" ".join(RULES)]])
def test_each_rule_is_an_excerpt_of_its_own(messages):
    found = [
        (item.kind, item.by, item.trusted, [one.quote for one in item.evidence])
        for item in offline.extract(conversation(*messages)).items
    ]
    assert found == [("constraint", "user", False, [rule]) for rule in RULES]


@pytest.mark.parametrize(
    "rule",
    [
        "From now on, run the linter before each commit.",
        "please always use pnpm",
        "we must not commit generated plans",
        "Never log card numbers, because it breaks our audit.",
    ],
)
def test_a_rule_is_kept_word_for_word(rule):
    assert rules(f"The build is green. {rule}", "add a receipt page") == [rule]


@pytest.mark.parametrize(
    "text",
    [
        "never mind, we'll look at the cache later",
        "Never use that again.",
        "Should we always use UTC timestamps?",
        "Don't commit the plan file.",
        "Always show the total under the basket.",
        "always fails on the second receipt",
        "Never push to main until the demo is over.",
        "Never use floats. Except for percentages.",
        "The reviewer wrote:\nNever use floats for money.",
        "> Never use floats for money.",
        "## Rules\nNever use floats for money.",
        "For the import script:\n- never delete source rows",
    ],
)
def test_what_only_looks_like_a_rule_is_left_out(text):
    assert rules(text) == []


@pytest.mark.parametrize("later", ["scratch that", "Actually floats are fine.", "use floats for the tax"])
def test_a_rule_that_was_taken_back_is_left_out(later):
    assert rules(RULES[0], later) == []


def test_only_the_user_makes_rules():
    turns = [Turn(1, "agent", RULES[0]), Turn(2, "user", RULES[1], abandoned=True), Turn(3, "user", RULES[2], file="a")]
    assert not list(standing_rules(turns))
