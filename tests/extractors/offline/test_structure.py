import pytest

from extractors import offline
from extractors.offline.conversation import Conversation
from extractors.offline.routine import discounted
from extractors.turns import ToolCall, Turn
from recovery.core.options import DEFAULT_THRESHOLD
from recovery.workspace.risk import judge
from tests.chat import DECISION


def extract(*said, **settings):
    return offline.extract([Turn(line, *each) for line, each in enumerate(said, 1)], **settings)


def exchange(item):
    return [(said.speaker, said.text) for said in item.said]


def test_an_excerpt_is_the_sentence_as_said_with_the_reply():
    (item,) = extract(("agent", DECISION), ("user", "Hm, the managers want one shared cache.")).items
    assert (item.statement, item.by, item.trusted, item.context) == (DECISION, "agent", False, "")
    assert [each.option for each in item.rejected] == ["Redis"]
    assert item.why == "the kiosks run offline for days and cannot reach a cache server"
    assert exchange(item) == [("agent", DECISION), ("user", "Hm, the managers want one shared cache.")]


def test_a_later_change_of_mind_is_shown_with_the_excerpt():
    later = "The price cache now lives in flat files instead, as SQLite locks up on the kiosks."
    said = ("agent", DECISION), ("user", "carry on"), ("agent", "Tests added."), ("user", "next"), ("agent", later)
    items = extract(*said, min_score=0).items
    assert items
    assert all(("agent", later) in exchange(item) for item in items if item.statement == DECISION)


def test_a_question_is_not_quoted_as_the_decision_that_answered_it():
    items = extract(("user", "The kiosks need a price cache. Should we use Redis for it?"), ("agent", DECISION)).items
    assert (items[0].statement, items[0].by) == (DECISION, "agent")


def test_no_reason_is_taken_from_a_neighbour():
    (item,) = extract(("agent", "We decided to keep the price cache in SQLite files. The tests run in a minute.")).items
    assert item.why == ""


@pytest.mark.parametrize(
    "pasted",
    [
        f"Here is what the reviewer said:\n\n{DECISION}",
        f"got this feedback on the branch: {DECISION}",
        f"have a look\n## Cache\n{DECISION}",
        "The loadPrices function opens SQLite on every request instead of reusing the connection, because the handle "
        "is never stored, which will exhaust file descriptors on a busy kiosk.",
    ],
)
def test_pasted_text_is_not_the_users(pasted):
    items = extract(("user", pasted), min_score=0).items
    assert not [item for item in items if "SQLite" in item.statement]


@pytest.mark.parametrize("reply", ["2", "option 2", "let's go with 2", "Yes, option 2 please"])
def test_a_picked_option_is_spelled_out(reply):
    offer = (
        "Option 1: poll the printer queue every second from the kiosk process.\n"
        "Option 2: subscribe to the spooler's job events and drop the polling loop entirely."
    )
    item = extract(
        ("user", "how do we learn that a receipt printed?"), ("agent", offer), ("user", reply), min_score=0
    ).items[0]
    assert "subscribe to the spooler's job events" in item.statement
    assert item.by == "user"
    assert exchange(item) == [("agent", offer.splitlines()[1]), ("user", reply)]


def test_what_the_user_undid_is_reported_as_reversed():
    items = extract(("user", "Add a cache."), ("agent", DECISION), ("user", "no, undo that"), ("agent", "Done.")).items
    assert [(item.kind, exchange(item)) for item in items if "SQLite" in item.statement] == [
        ("ruled_out", [("agent", DECISION), ("user", "no, undo that")])
    ]


def test_a_conclusion_that_was_taken_back_is_not_current():
    wrong = (
        "The checkout hangs because the receipt printer driver holds the payment lock, so we must upgrade the driver."
    )
    right = "I was wrong: the receipt printer driver never holds the payment lock. The checkout waits on DNS."
    said = ("user", "why does checkout hang?"), ("agent", wrong), ("user", "are you sure?"), ("agent", right)
    items = extract(*said, min_score=0).items
    assert items
    assert all("I was wrong" in item.said[-1].text for item in items if "upgrade the driver" in item.statement)


def test_a_rewound_decision_is_not_current():
    assert offline.extract([Turn(1, "agent", DECISION, abandoned=True)]).items == []


@pytest.mark.parametrize(
    ("text", "verdict"),
    [("The fix was updating the receipt test to the new format.", "discard"), (DECISION, "recover")],
)
def test_a_lone_account_of_a_fix_is_not_worth_keeping_a_session_for(text, verdict):
    turns = [Turn(1, "agent", text)]
    (item,) = offline.extract(turns, min_score=0).items
    item.kind, item.score, item.workspace.status = "decision", 0.8, "absent"
    assert judge(discounted([item], Conversation(turns)), [], DEFAULT_THRESHOLD)[0] == verdict


def test_a_plan_that_gave_nothing_is_a_doubt():
    assert extract(("plan", "Edit the file."), ("agent", "Done.")).doubts


def test_a_routine_session_has_no_items():
    found = extract(("user", "fix the typo in the readme"), ("agent", "Let me read it."), ("agent", "Fixed the typo."))
    assert (found.items, found.doubts) == ([], [])


@pytest.mark.parametrize(
    "text",
    [
        "请把价格缓存改成文件，不要再依赖外部服务，门店经常断网。",
        "価格のキャッシュはファイルに保存してください。店舗はよくオフラインになります。",
        "Храним цены в файле, потому что киоски часто работают без сети по несколько дней.",
        "Garde les prix dans un fichier, car les bornes restent déconnectées pendant des journées entières.",
        "Wir speichern die Preise lokal, weil die Kioske oft tagelang ohne Netz laufen und der Server dann nicht "
        "erreichbar ist, was wir im letzten Winter mehrfach gesehen haben.",
    ],
)
def test_another_language_is_a_doubt(text):
    assert extract(("user", text), ("agent", "OK")).doubts


def test_background_agents_that_never_reported_are_left_open():
    review = ToolCall("Agent", "delegate", "Review the refund flow", outcome="ok")
    turns = [
        Turn(1, "user", "get it reviewed"),
        Turn(2, "tool", tool=review),
        Turn(4, "agent", "The review is running."),
    ]
    (item,) = offline.extract(turns).items
    assert (item.kind, item.statement) == ("open_question", "The review is running.")
    assert offline.extract([*turns, Turn(5, "report", "No findings."), Turn(6, "agent", "All clear.")]).items == []


@pytest.mark.parametrize(
    ("request_", "by"),
    [("Add a CSV export to the report.", "agent"), ("Add a CSV export to the report, using the csv module.", "user")],
)
def test_the_way_that_the_agent_picks_for_a_task_is_its_own_choice(request_, by):
    reply = "I'll write the export with the csv module instead of pandas, because the laptops cannot install it."
    assert [item.by for item in extract(("user", request_), ("agent", reply)).items] == [by]
