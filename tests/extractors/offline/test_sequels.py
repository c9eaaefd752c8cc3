import pytest

from extractors import offline
from extractors.offline.conversation import Conversation
from extractors.offline.routine import discounted
from extractors.turns import ToolCall, Turn
from recovery.core.options import DEFAULT_THRESHOLD
from recovery.workspace.risk import judge
from tests.chat import DECISION

EDIT = None
TROUBLE = "The root cause is that the receipt printer driver holds the payment lock during checkout."


def read(*said):
    edit = ToolCall("Edit", "edit", "printer.py", ["printer.py"], outcome="ok")
    turns = [Turn(line, *each) if each else Turn(line, "tool", tool=edit) for line, each in enumerate(said, 1)]
    return offline.extract(turns, min_score=0).items


def shown_with(text, items):
    return [[said.text for said in item.said] for item in items if any(text in said.text for said in item.said)]


def test_trouble_that_nothing_followed_is_quoted():
    assert shown_with(TROUBLE, read(("agent", TROUBLE))) == [[TROUBLE]]


def test_trouble_that_was_worked_on_is_never_quoted_without_its_outcome():
    fix = "The receipt printer driver now releases the payment lock before it prints."
    items = read(("agent", TROUBLE), EDIT, ("agent", fix))
    assert shown_with(fix, items)
    assert all(fix in texts for texts in shown_with(TROUBLE, items))
    assert shown_with(TROUBLE, read(("agent", TROUBLE), EDIT, ("agent", "Done."))) == []


def test_a_diagnosis_that_another_replaced_is_left_out():
    second = "It turns out that checkout waits on DNS while the receipt printer driver is idle."
    items = read(("agent", TROUBLE), EDIT, ("user", "it still hangs"), ("agent", second))
    assert shown_with(second, items)
    assert shown_with(TROUBLE, items) == []


@pytest.mark.parametrize("message", ["now update the changelog", "is the price cache tested on the kiosks?"])
def test_a_message_that_opens_another_matter_is_no_reply(message):
    (item,) = [item for item in read(("agent", DECISION), ("user", message)) if item.statement == DECISION]
    assert [said.text for said in item.said] == [DECISION]


def test_the_agents_words_are_not_the_users_for_being_repeated():
    items = read(("agent", DECISION), ("user", f"{DECISION}\n\nwhy? they are online all day"))
    assert items
    assert not [said for item in items for said in item.said if said.speaker == "user" and DECISION in said.text]


def test_an_excerpt_knows_where_its_subject_last_came_up():
    again = "is the price cache in SQLite safe when the kiosks run offline?"
    items = read(("agent", DECISION), ("user", "next"), ("agent", "Tests added."), ("user", again))
    assert [item.last_mention for item in items if item.statement == DECISION] == [4]


@pytest.mark.parametrize(
    ("request_", "is_chore"),
    [
        ("Add a line to the receipt footer with the shop's opening hours", True),
        ("Add a line to the receipt footer with the opening hours, because the law requires it", False),
    ],
)
def test_a_finished_chore_is_not_worth_keeping_a_session_for(request_, is_chore):
    turns = [Turn(1, "user", request_), Turn(2, "tool", tool=ToolCall("Edit", "edit", outcome="ok"))]
    turns.append(Turn(3, "agent", "Done."))
    (item,) = offline.extract(turns[:1], min_score=0).items
    item.kind, item.score, item.workspace.status = "decision", 0.9, "absent"
    verdict, _ = judge(discounted([item], Conversation(turns)), [], DEFAULT_THRESHOLD)
    assert verdict == ("discard" if is_chore else "recover")
