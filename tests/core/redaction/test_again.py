import json
import os

import pytest

from extractors.schema import Evidence
from extractors.turns import Turn
from recovery.core.config import config_path
from recovery.core.errors import StoreError
from recovery.core.home import cache_folder
from recovery.memory import write
from recovery.store import handoffs, records
from recovery.store.carrying import MARKER
from recovery.store.erasing import Eraser, cuts_for
from recovery.store.record import Record
from recovery.store.report import Report, SessionInfo

VALUE = "acme" + "7731zebra"


def holding(home):
    return [path for path in home.rglob("*") if path.is_file() and VALUE.encode() in path.read_bytes()]


def test_a_new_pattern_reaches_the_whole_store_after_a_broken_run(cli, chat, home, repo, monkeypatch):
    monkeypatch.chdir(chat_folder := repo.root)
    chat.user(f"Never print {VALUE} in the kiosk logs, because customers can read them.").decide()
    report = cli(chat.path, "--json").json
    session, ids = report["session"]["id"], [item["id"] for item in report["items"]]
    quoting = next(item["id"] for item in report["items"] if VALUE in str(item["evidence"]))
    assert cli("confirm", quoting).status == cli("log", "fact", f"{chat_folder.name} is {VALUE}").status == 0
    chat.path.unlink()
    assert holding(home)

    add_pattern("acme[0-9]+zebra")
    assert VALUE not in repr(records.load(session))
    with monkeypatch.context() as broken:
        broken.setattr(write, "clear_traces", lambda: (_ for _ in ()).throw(StoreError("The disk is full.")))
        assert cli("index").status != 0
    assert cli("index").status == 0
    assert holding(home) == []
    assert [item.id for item in records.load(session).report.items] == ids
    assert "confirmed" in cli("show", quoting, "--json").out
    stamps = records.stamps()
    cli("index")
    assert records.stamps() == stamps


def add_pattern(pattern):
    config_path().parent.mkdir(parents=True, exist_ok=True)
    config_path().write_text(f"redact_patterns = ['{pattern}']")


def test_a_saved_handoff_is_redacted_again_and_keeps_its_header_and_age(cli, home):
    session = "7731" * 3  # which the pattern matches too
    saved = handoffs.save("kiosk", session, f"Next: rotate {VALUE}.", [])
    headless = saved.with_name("session_20240101_0900.md")
    headless.write_text(f"{VALUE} is on the first line.\n")
    os.utime(saved, (1_700_000_000, 1_700_000_000))
    add_pattern("(acme)?7731(zebra)?")
    assert cli("index").status == 0
    assert saved.read_text() == f"<!-- session: {session}; after:  -->\nNext: rotate [REDACTED:custom].\n"
    assert headless.read_text() == "[REDACTED:custom] is on the first line.\n"
    assert saved.stat().st_mtime == 1_700_000_000


@pytest.mark.parametrize("has_record", [True, False])
def test_paid_answers_are_redacted_again_and_stay_json(cli, chat, home, has_record):
    chat.user(f"Never print {VALUE} in the kiosk logs, because customers can read them.").decide()
    session = cli(chat.path, "--json").json["session"]["id"]
    folder = cache_folder("answers") / (session if has_record else "b" * 12)
    folder.mkdir()
    (folder / "whole.json").write_text(json.dumps({"items": [{"quote": f'Never print "{VALUE}"', "line": 1}]}))
    (folder / "torn.json").write_text('{"items": [{"quote": "' + VALUE)
    (folder / "clean.json").write_text(clean := '{ "items":[] }')
    add_pattern("acme[0-9]+zebra")
    assert cli("index").status == 0
    assert json.loads((folder / "whole.json").read_text()) == {
        "items": [{"quote": 'Never print "[REDACTED:custom]"', "line": 1}]
    }
    assert (folder / "clean.json").read_text() == clean
    assert holding(home) == []


def test_a_forgotten_passage_that_redaction_moves_takes_nothing_else():
    forgotten = "We chose polling for the kiosks."
    text = f"With {VALUE} set: {forgotten} Keep this sentence."
    session = SessionInfo.model_construct(id="a" * 12, format="claude")
    record = Record(Report.model_construct(session=session), [Turn(1, "user", text)])
    cuts = cuts_for(record, Evidence(line=1, quote=forgotten, offset=text.index(forgotten)))
    moved = text.replace(forgotten, MARKER.ljust(len(forgotten))).replace(VALUE, "[REDACTED:custom]")
    assert Eraser(Record(record.report, [Turn(1, "user", moved)]), cuts)._record.turns[0].text == moved


def test_the_first_releases_caches_are_deleted_and_those_still_used_are_kept(cli, chat, home):
    chat.decide()
    assert cli("index", chat.path).status == 0
    retired = [
        "digest-1",
        "endings",
        "ids",
        "index-2.2",
        "indexer",
        "kept",
        "projects",
        "reminders",
        "reversals",
        "said",
    ]
    for name in retired:
        (cache_folder(name) / "held.json").write_text(VALUE)
    kept = [cache_folder(name) / "kept" for name in ("answers", "cleanup", "hooks")]
    for path in kept:
        path.touch()
    assert cli("index", chat.path).status == 0
    assert holding(home) == [] and not set(retired) & {path.name for path in (home / "cache").iterdir()}
    assert all(path.exists() for path in kept)
