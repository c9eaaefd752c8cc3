import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

import recovery
from extractors.llm import Reply
from recovery.continuity.journal.days import Narrative, Sentence
from recovery.continuity.journal.lines import JournalLine
from recovery.continuity.journal.retelling import retell
from recovery.continuity.journal.threads import threads
from recovery.memory import ledger, logbook
from recovery.memory.standing import standing
from recovery.stages.model.stage import ModelStage
from recovery.store import records
from recovery.views.markdown.journal import narrative_page
from tests.builders import save

QUESTION = "Where should the audit trail get the user identity from?"


@pytest.fixture
def history(cli, key, chat):
    return cli(chat.decide().path, "--no-index", "--json").json


def question(name, day, text, **more):
    return JournalLine(name, f"{day}T09:00:00", "open_question", text, **more)


def story(*sentences):
    return json.dumps({"paragraphs": [{"sentences": [{"text": text, "ids": ids} for text, ids in sentences]}]})


def test_an_empty_project_writes_nothing(cli, key, tmp_path):
    status, out, _ = cli("journal", "--out", tmp_path / "out")
    assert (status, "recover index" in out, (tmp_path / "out").exists()) == (0, True, False)
    assert cli("journal", "--days", "0").status == cli("journal", "--model", "claude-cli").status == 2


def test_it_prints_the_latest_days_however_old(cli, key, history):
    logbook.add(key, "ruled_out", "Polling the till", why="it drained the battery")
    out = cli("journal").out
    assert "## 2026-03-04" in out and "SQLite" in out and "why: it drained the battery" in out
    assert "2026-03-04" not in cli("journal", "--days", "1").out


def test_later_work_and_edits_leave_past_pages_alone(cli, key, history, tmp_path):
    folder = tmp_path / "out/journal"
    cli("journal", "--out", folder.parent)
    (folder / "open.md").write_text("Mine", encoding="utf-8")
    logbook.add(key, "decision", "Keep the price cache in Redis instead of SQLite")
    written = cli("journal", "--out", folder.parent, "--json").json["written"]
    assert "SQLite" in (folder / "daily/2026-03-04.md").read_text(encoding="utf-8")
    assert written and not [name for name in written if name.endswith(("2026-03-04.md", "2026-03.md"))]
    assert (folder / "open.md").read_text(encoding="utf-8") == "Mine"


def test_rewordings_share_their_first_date_and_silence_asks_for_review():
    lines = [
        question("a", "2026-01-01", QUESTION),
        question("b", "2026-01-02", "Add retries to the upload client"),
        question("c", "2026-01-03", "Add retries to the download client"),
        question("d", "2026-02-20", "Still undecided: where the audit trail gets its user identity"),
    ]
    found = [(each.ids, each.age_days, each.needs_review) for each in threads(lines, date(2026, 3, 1))]
    assert found == [(["a", "d"], 59, False), (["b"], 58, True), (["c"], 57, True)]


def test_answers_and_finished_tasks_close(cli, key):
    asked = logbook.add(key, "open_question", QUESTION)
    task, other = ledger.add(key, "Ship the installer"), ledger.add(key, "Translate the receipts")
    answer = logbook.add(key, "decision", "The audit trail gets the user identity from the request context")
    ledger.update(key, task.id, status="completed")
    found = cli("journal", "--json").json
    assert [each["id"] for each in found["open"]] == [other.id]
    assert {each["id"]: each["closed_by"] for each in found["closed"]} == {asked.id: answer.id, task.id: task.id}


@given(st.lists(st.integers(1, 300), max_size=80), st.booleans())
def test_a_narrative_fits_two_pages(lengths, by_model):
    lines = [
        JournalLine(f"i{n}", f"2026-03-{n % 28 + 1:02}", "decision", "a " * size, "b " * size)
        for n, size in enumerate(lengths)
    ]
    told = (tuple(Sentence(line.text, [line.id]) for line in lines),) if by_model else ()
    left = threads([question(f"q{n}", "2026-01-01", f"topic{n} " * size) for n, size in enumerate(lengths)], date.max)
    assert len(narrative_page(Narrative(30, "2026-03-01", "2026-03-30", lines, told), left).split()) <= 900


def test_a_model_must_cite_and_its_failure_keeps_the_plain_story(cli, key, tmp_path):
    entry = logbook.add(key, "decision", "Print receipts as plain text")
    command = ("journal", "--out", tmp_path / "out", "--model", f"exchange:{tmp_path / 'x'}", "--json")
    page = tmp_path / "out/journal/last-30-days.md"
    waiting = cli(*command)
    assert waiting.status == 75
    answer = tmp_path / waiting.json["waiting"][0]["response"]
    uncited = [("Invented.", []), ("Half invented.", [entry.id, "feedface"])]
    for reply in ("not JSON", story(*uncited)):
        answer.write_text(reply, encoding="utf-8")
        assert cli(*command).status == 1
        assert "Print receipts as plain text" in page.read_text(encoding="utf-8")
    answer.write_text(story(("Receipts stay plain.", [entry.id]), *uncited), encoding="utf-8")
    assert cli(*command).status == 0
    text = page.read_text(encoding="utf-8")
    assert f"Receipts stay plain (`{entry.id[:8]}`)." in text and "nvented" not in text


def test_an_answer_is_paid_for_once_and_goes_with_a_forget(cli, key, history):
    entry = logbook.add(key, "decision", "Print receipts as plain text")

    class Teller:
        spec = "teller"

        def answer(self, request):
            return Reply(story(("Receipts stay plain.", [entry.id])))

    stage = ModelStage(Teller())
    for _ in range(2):
        assert retell(recovery.journal(), stage)[0].narratives[0].model == "teller"
    assert stage.budget.spent.requests == 1
    recovery.forget(history["session"]["id"])
    retell(recovery.journal(), stage)
    assert stage.budget.spent.requests == 2


def test_a_long_statement_is_cut_at_a_word_and_keeps_its_id():
    line = JournalLine("abcd1234", "2026-03-04", "decision", "Call `" + "print receipt " * 40 + "` last")
    text = narrative_page(Narrative(30, "2026-03-01", "2026-03-30", [line]), [])
    assert "receipt… (`abcd1234`)." in text and text.count("`") == 2


def test_a_guessed_reason_is_not_given(cli, key, history):
    record = records.load(history["session"]["id"])
    for item in record.report.items:
        item.why, item.why_is_guess, item.trusted = "the moon was full", True, True
    save(record)
    assert standing(key).points()[0]["why"] == "the moon was full"
    out = cli("journal").out
    assert "SQLite" in out and "moon" not in out
