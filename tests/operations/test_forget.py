import io
import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import recovery
from extractors.schema import Evidence
from recovery.core.errors import ForgottenError
from recovery.store import log, records
from recovery.store.erasing import Eraser, cuts_for
from recovery.store.passages import passages
from tests.builders import record, save, start_python
from tests.chat import DECISION, Chat
from tests.conftest import Repo

WORDS = "run offline for days"


def test_a_session_leaves_every_file_and_stays_out(cli, chat, stored, decision, home, holding):
    other = save(record("other", ["The invoices are numbered by region."]))
    cli("confirm", decision.id)
    assert cli("search", "kiosks", "--all", "--json").json["results"]
    for name in (
        f"cache/answers/{stored.id}/a.json",
        "cache/added-later/data",
        f"records/.{stored.id}.jsonl.1234.tmp",
        f"records/{stored.id} (conflicted copy).jsonl",
        "log/2026-01-01-torn.jsonl",
    ):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(f'{{"session":"{stored.id}","quote":"{DECISION}', encoding="utf-8")
    (paid := home / "cache" / "answers" / other.id).mkdir()
    assert any(path.suffix == ".lance" for path in holding("kiosks"))

    assert f"Forgot session {stored.id}" in cli("forget", stored.id[:6]).out
    assert not holding("kiosks")
    assert paid.exists()

    assert cli("index", chat.path, "--rebuild", "--json").json["skipped"] == 1
    again = cli(chat.path)
    assert again.status == 0
    assert "SQLite" in again.out
    assert "was forgotten" in again.out
    assert cli("search", "invoices", "--all", "--json").json["results"]
    assert not holding("kiosks")
    with pytest.raises(ForgottenError):
        save(stored)
    assert "already forgotten" in cli("forget", stored.id).err
    assert [each["id"] for each in cli("forget", "--list", "--json").json["forgotten"]] == [stored.id]

    assert cli("forget", "--allow", stored.id[:6]).status == 0
    assert cli("index", chat.path, "--json").json["indexed"] == 1
    assert records.session_ids() == sorted([stored.id, other.id])


def test_an_item_leaves_the_conversation_its_echoes_and_its_reviews(cli, chat, decision, stored, holding):
    cli("correct", decision.id, "Keep prices on the zebra terminals")
    assert cli("forget", decision.id, "--dry-run").out.startswith("Would forget item")
    assert holding(WORDS)

    result = cli("forget", decision.id, "--json").json
    assert decision.id in result["items"]
    assert len(result["entries"]) == 1
    assert not holding(WORDS)
    assert not holding("zebra")

    chat.user("Remind me?").agent(f"As I said: the kiosks {WORDS}\nand cannot reach a cache server. Lunch is next.")
    assert WORDS not in cli(chat.path, "--no-index").out
    cli("index", chat.path)
    assert not holding(WORDS)
    assert holding("Lunch is next.")
    assert holding("Remind me?")
    assert cli("show", decision.id).status == 1

    recovery.allow_again(decision.id)
    cli(chat.path, "--no-index")
    assert records.load(stored.id).turns[2].text == DECISION


def test_a_passage_goes_and_other_sessions_with_it_are_named(holding):
    texts = ["Nothing of note here at all.", "数据库的密码写在白板上，请不要告诉任何人，这件事情非常重要，千万记住。"]
    first, twin = save(record("a", texts, {2: "On the whiteboard"})), save(record("b", texts))
    removal = recovery.forget(passages(first.id, first.turns)[1].id)
    assert twin.id in removal.notes[0]
    assert [path.stem for path in holding("白板")] == [twin.id]
    assert not holding("whiteboard")
    assert records.load(first.id).turns[0].text == texts[0]


@pytest.mark.parametrize(("texts", "form"), [([f"Well now. {DECISION}"], "test"), (["Hello", DECISION], "specstory")])
def test_a_quote_that_moved_is_still_found(texts, form):
    before, after = record("a", [DECISION], {1: "SQLite"}), record("a", texts)
    after.report.session.format = form
    erased = Eraser(after, cuts_for(before, before.report.items[0].evidence[0])).record()
    assert erased.turns[-1].text.rstrip() == texts[-1].replace(DECISION, "[forgotten]")


@given(st.text("abc é\n.", min_size=1, max_size=80), st.data())
def test_erasing_keeps_positions_and_can_be_repeated(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    quote = text[start : data.draw(st.integers(start + 1, len(text)))]
    whole = record("a", [text])
    cuts = cuts_for(whole, Evidence(line=1, quote=quote, offset=start))
    once = Eraser(whole, cuts).record()
    assert len(once.turns[0].text) == len(text)
    assert not set(once.turns[0].text[start : start + len(quote)]) & set("abcé.")
    assert Eraser(once, cuts).record() == once


def test_a_rewrite_of_the_log_is_logged_with_the_new_size(cli, home, holding):
    old, _ = log.append("note", "", {"text": "zebra"}), log.append("note", "", {"text": "stays"})
    earlier = old.file.rename(home / "log" / "2026-01-01-elsewhere.jsonl")
    for entry in (old, log.append("note", "", {"text": "zebra today"})):
        assert cli("forget", entry.id).status == 0
    assert not holding("zebra")
    assert [entry.fields for entry in log.entries("note")] == [{"text": "stays"}]
    sizes = {entry.fields["file"]: entry.fields["size"] for entry in log.entries(log.REWRITE)}
    assert sizes == {path.name: path.stat().st_size for path in (earlier, old.file)}


def test_a_project_needs_consent_and_takes_only_its_own(cli, stored, repo, tmp_path, holding, monkeypatch):
    elsewhere = Chat(tmp_path / "other.jsonl", Repo(tmp_path / "other").root, "other").user("Count the invoices.")
    cli(elsewhere.path, "--no-index")
    log.append("note", stored.report.project.key, {"text": "kiosks note"})
    refused = cli("forget", "--project", repo.root)
    assert (refused.status, "1 session, 1 log entry" in refused.err, "--yes" in refused.err) == (2, True, True)

    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    for answer, status in (("\n", 1), ("y\n", 0)):
        assert holding("kiosks")
        monkeypatch.setattr(sys, "stdin", type("Terminal", (io.StringIO,), {"isatty": lambda _: True})(answer))
        assert cli("forget", "--project", repo.root).status == status
    later = Chat(tmp_path / "later.jsonl", repo.root, "later").decide()
    assert "project was forgotten" in cli(later.path, "--no-index").out
    assert not holding("kiosks")
    assert holding("invoices")

    assert cli("forget", "--allow", stored.id).status == 2
    assert cli("forget", "--allow", "--project", repo.root).status == 0
    cli(later.path, "--no-index")
    assert holding("kiosks")


def test_a_project_whose_folder_is_gone(cli, stored, repo, holding):
    shutil.move(repo.root, repo.root.with_name("moved"))
    assert cli("forget", "--project", repo.root, "--yes", "--json").json["sessions"] == [stored.id]
    assert not holding("kiosks")


def test_a_damaged_record_can_be_forgotten(cli, stored, home, holding):
    path = home / "records" / f"{stored.id}.jsonl"
    path.write_bytes(path.read_bytes()[:-20])
    assert cli("forget", stored.id).status == 0
    assert not holding("kiosks")


@pytest.mark.parametrize("step", ["log.rewrite", "log.write_atomically", "records.revise", "purge._drop_caches"])
def test_the_next_run_finishes_an_interrupted_forget(cli, decision, home, holding, step):
    cli("confirm", decision.id)
    (home / "cache" / "copy").write_text(DECISION, encoding="utf-8")
    process = start_python(
        "import os, recovery; from recovery.store import log, records\n"
        "from recovery.operations.forget import purge\n"
        f"{step} = lambda *_: os._exit(9)\nrecovery.forget({decision.id!r})"
    )
    process.communicate()
    assert process.returncode == 9
    assert holding(WORDS)
    cli("show", decision.id)
    assert not holding(WORDS)
    assert not (home / "forgetting").exists()


@pytest.mark.parametrize(
    ("words", "status"), [([], 2), (["a", "--project", "."], 2), ([""], 1), (["../x"], 1), (["--allow", "abc"], 1)]
)
def test_bad_arguments_remove_nothing(cli, stored, words, status):
    assert cli("forget", *words).status == status
    assert records.load(stored.id) == stored
