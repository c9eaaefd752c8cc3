"""Another transcript of a session never erases stored turns."""

import pytest

from extractors.turns import Turn
from recovery.store import records
from tests.builders import record, save
from tests.chat import DECISION, Chat

TEXTS = [f"The {word} thing that was said here." for word in "abcdefghijkl"]


def texts(made):
    return [turn.text for turn in made.turns]


def rewrite(chat, *kept):
    chat.path.unlink()
    again = Chat(chat.path, chat.cwd, day="2026-03-05")
    for text in kept:
        again.agent(text)
    for number in range(5):
        again.user(f"Now rename module {number}").agent(f"Module {number} has its new name.")
    return again


def test_the_early_turns_and_their_items_stay_through_later_runs(cli, chat):
    first = cli(chat.decide().path, "--json", "--no-index").json
    (item,) = (each for each in first["items"] if "cache server" in each["statement"])
    again = rewrite(chat)
    for _ in range(2):
        report = cli(again.user("go on").agent("Going on.").path, "--json", "--no-index").json
        assert texts(records.load(first["session"]["id"])).count(DECISION) == 1
        assert [each["statement"] for each in report["items"] if each["id"] == item["id"]] == [item["statement"]]
        assert (report["verdict"], report["state"]["last_request"][:5]) == (first["verdict"], "go on")
    assert "kiosks run offline" in " ".join(cli("show", item["id"]).out.split())
    cli("forget", item["id"])
    assert "kiosks run offline" not in str(texts(records.load(first["session"]["id"])))


@pytest.mark.parametrize("kept", [(), (DECISION,)])
def test_what_was_forgotten_stays_out_and_takes_nothing_else(cli, chat, kept):
    first = cli(chat.decide().path, "--json", "--no-index").json
    cli("forget", next(each["id"] for each in first["items"] if "cache server" in each["statement"]))
    cli(rewrite(chat, *kept).path, "--no-index")
    stored = texts(records.load(first["session"]["id"]))
    assert "kiosks run offline" not in str(stored)
    assert [text for text in stored if "odule" in text] == [
        text for number in range(5) for text in (f"Now rename module {number}", f"Module {number} has its new name.")
    ]


@pytest.mark.parametrize("start", [2, 4])
def test_a_models_items_follow_their_quotes(start):
    save(record("a", TEXTS[:4], {1: "early", 4: "late"}, extractor="model"))
    fresh = record("a", TEXTS[start:], {1: "offline"} if start == 4 else {3: "offline"})
    merged = save(fresh)
    assert texts(merged) == TEXTS
    assert [item.statement for item in merged.report.items] == ["early", "late", "offline"]
    assert len({item.id for item in merged.report.items}) == 3
    at = {(turn.file or None, turn.line): turn.text for turn in merged.turns}
    assert all(at[quote.file, quote.line] == quote.quote for item in merged.report.items for quote in item.evidence)
    assert save(fresh) == merged


def test_a_shorter_rewrite_that_goes_on_later_is_gained_in_either_order():
    old, new = record("a", TEXTS[:6]), record("a", TEXTS[5:8])
    new.report.session.ended = "2026-03-05T10:00:00Z"
    merged = records.merge(old, new)
    assert texts(merged) == texts(records.merge(new, old)) == texts(records.merge(merged, old)) == TEXTS[:8]


def test_a_longer_copy_without_a_subagents_file_keeps_its_turns():
    stored = record("a", TEXTS[:3])
    stored.turns.insert(2, Turn(1, "report", "What the subagent found.", file="sub.jsonl"))
    assert texts(records.merge(stored, record("a", TEXTS[:5]))) == [*TEXTS[:2], "What the subagent found.", *TEXTS[2:5]]


def test_what_a_better_reader_leaves_out_or_trims_is_not_kept():
    stored = record("a", [f"<wrapper>{'injected ' * 20}</wrapper> {TEXTS[0]} <more>{'too ' * 20}</more>", *TEXTS[1:4]])
    fresh = record("a", TEXTS[:4])
    del fresh.turns[1]
    assert records.merge(stored, fresh).turns == fresh.turns
